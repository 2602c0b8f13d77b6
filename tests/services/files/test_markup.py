from littletown.services.files.markup import tag


def test_text_and_attributes_are_escaped_and_nested_tags_are_not():
    built = tag("p", ["<i>", tag("b", "a & b")], None, title='"><', id=None)
    assert built == '<p title="&#34;&gt;&lt;">&lt;i&gt;<b>a &amp; b</b></p>'


def test_a_void_element_has_no_end_tag():
    assert tag("meta", content="x") == '<meta content="x">'
