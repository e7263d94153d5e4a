"""Word's fields, as DOC and RTF hold them: an instruction, which is not shown, and a result, which is."""

import re

BEGIN, SEPARATOR, END = "\x13", "\x14", "\x15"

_MARKS = re.compile(f"([{BEGIN}{SEPARATOR}{END}])")
# A word with a ruby reading has no result: `EQ ... \o\ad(\s\up 9(reading),word)`.
_RUBY = re.compile(r"\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)")


def field_results(text: str) -> str:
    """The text with each field replaced by what it shows."""
    texts: list[list[str]] = [[]]  # what is shown, then each instruction that is being read
    is_in_instruction: list[bool] = []  # for each open field
    for piece in _MARKS.split(text):
        if piece == BEGIN:
            texts.append([])
            is_in_instruction.append(True)
        elif piece not in (SEPARATOR, END):
            texts[-1].append(piece)
        elif is_in_instruction:
            if is_in_instruction.pop() and (ruby := _RUBY.search("".join(texts.pop()))):
                texts[-1].append(ruby[1])
            if piece == SEPARATOR:
                is_in_instruction.append(False)
    return "".join(texts[0])
