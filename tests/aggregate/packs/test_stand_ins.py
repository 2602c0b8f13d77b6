from littletown.aggregate.packs.layers import builtin_pack
from littletown.aggregate.packs.stand_ins import stand_ins_in_play

ARTISANS = builtin_pack("artisans")


def test_only_the_stand_ins_in_play_are_counted():
    said = stand_ins_in_play(ARTISANS, "standard", ["kiln", "well"], None)
    assert said == "the building kiln, 6 objectives and 72 cards"
    assert stand_ins_in_play(ARTISANS, "base", ["well"], None) == ""
    assert stand_ins_in_play(ARTISANS, "base", ["bakery"], None) == "the objective wheat-trade"
    assert stand_ins_in_play(ARTISANS, "base", ["bakery"], ["mason"]) == ""
