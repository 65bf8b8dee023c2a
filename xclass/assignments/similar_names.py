"""Finding the pairs of names that may be two spellings of one member's name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, permutations

_MIN_MISSPELLED_WORD_LENGTH = 4  # shorter words, such as Ben and Ken, differ in one letter too often


def find_similar_names(names: Iterable[str]) -> set[frozenset[str]]:
    """Return the pairs of normalized `names` that are similar.

    Similar names differ in accents, punctuation, word order or one letter, or one abbreviates the other (Ann, Ann L
    and Ann Lee). Names that contain different numbers are never similar.
    """
    words_by_name = {name: _split_words(name) for name in names}
    names_by_signature, names_by_first_word = defaultdict(set), defaultdict(list)
    for name, words in words_by_name.items():
        numbers = tuple(re.findall(r"\d+", name))
        for signature in _generate_signatures(words):
            names_by_signature[numbers, signature].add(name)
        names_by_first_word[numbers, *words[:1]].append(name)
    pairs = {frozenset(pair) for group in names_by_signature.values() for pair in combinations(group, 2)}
    for group in names_by_first_word.values():
        for short_name, long_name in permutations(group, 2):
            if _is_abbreviation(words_by_name[short_name], words_by_name[long_name]):
                pairs.add(frozenset((short_name, long_name)))
    return pairs


def _split_words(name: str) -> list[str]:
    unaccented = "".join(letter for letter in unicodedata.normalize("NFD", name) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", unaccented)


def _generate_signatures(words: list[str]) -> Iterator[str]:
    """Yield strings such that two names within one edit of each other share at least one."""
    yield "".join(words)
    yield "".join(sorted(words))
    for word_index, word in enumerate(words):
        if len(word) >= _MIN_MISSPELLED_WORD_LENGTH:
            for index in range(len(word)):
                yield "".join([*words[:word_index], word[:index], word[index + 1 :], *words[word_index + 1 :]])


def _is_abbreviation(short_words: list[str], long_words: list[str]) -> bool:
    """Return whether each of `short_words` is a prefix of one of `long_words`, in order."""
    remaining_words = iter(long_words)
    return all(any(word.startswith(prefix) for word in remaining_words) for prefix in short_words)
