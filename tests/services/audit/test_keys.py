from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization as pem

from littletown.events.errors import InvalidInput
from littletown.services.audit.keys import (
    key_file,
    load_key,
    public_keys,
    read_public_keys,
    replace_key,
)


def test_racing_first_uses_get_one_key_that_only_its_owner_can_read(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len({key.public for key in pool.map(load_key, [tmp_path / "new"] * 8)}) == 1
    assert [path.stat().st_mode & 0o777 for path in (tmp_path / "new").iterdir()] == [0o600]


def test_replaced_keys_are_remembered(tmp_path):
    keys = [load_key(tmp_path).public, replace_key(tmp_path).public, replace_key(tmp_path).public]
    assert public_keys(tmp_path) == keys[::-1]
    assert len(set(keys)) == 3
    assert key_file(tmp_path).stat().st_mode & 0o777 == 0o600


def test_a_damaged_key_is_named_and_never_written_over(tmp_path):
    key_file(tmp_path).write_text("oops")
    for use in (load_key, replace_key):
        with pytest.raises(InvalidInput, match=r"referee\.key is not"):
            use(tmp_path)
    assert key_file(tmp_path).read_text() == "oops"


def test_public_keys_are_read_as_people_save_them(tmp_path):
    key, path = load_key(tmp_path), tmp_path / "operator.pub"
    half = pem.load_pem_private_key(key.as_pem(), None).public_key()
    assert read_public_keys(f" {key.public.upper()}\n") == [key.public]
    for data in (
        f"# the club\r\n{key.public}  # since May\r\n\r\n".encode("utf-16"),
        f'{{\n  "key": "{key.public}"\n}}\n'.encode(),
        half.public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo),
    ):
        path.write_bytes(data)
        assert read_public_keys(str(path)) == [key.public]
    for data, cause in ((key.as_pem(), "private key"), (b"\n", "no key"), (b"\nabc", "line 2")):
        path.write_bytes(data)
        with pytest.raises(InvalidInput, match=cause):
            read_public_keys(str(path))
    with pytest.raises(InvalidInput, match="neither a key"):
        read_public_keys(key.public[:-1])
