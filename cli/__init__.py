"""The `littletown` command. Its flags and output are public; its Python is not."""

__all__: list[str] = []
