"""English plurals that the Snowball stemmer gives another stem than their singular.

Those that are also another common word, such as `leaves`, `lives`, `bases` and `data`, are left out.
"""

# The singular's ending, the plural's, and the singulars.
_KINDS = [
    ("", "es", "bus gas plus yes alias canvas lens iris pelvis trellis metropolis pancreas go"),
    ("", "ses", "bus gas"),
    ("", "zes", "quiz"),
    ("", "s", "menu submenu guru emu haiku tutu bureau plateau tableau cpu vcpu gpu sku"),
    ("", "s", "pdf cd dvd tv pc phd sdk jvm vm llm ssd cv png jpg svg csv dll cdn vpn"),
    ("is", "es", "analysis crisis thesis hypothesis parenthesis synthesis prognosis oasis"),
    ("is", "es", "synopsis ellipsis emphasis prosthesis neurosis psychosis metastasis"),
    ("ex", "ices", "index vertex vortex apex codex cortex"),
    ("ix", "ices", "matrix appendix helix"),
    ("us", "i", "alumnus syllabus cactus fungus nucleus radius stimulus locus focus terminus bacillus"),
    ("um", "a", "curriculum bacterium memorandum addendum erratum stratum symposium consortium spectrum"),
    ("um", "a", "millennium maximum minimum optimum referendum"),
    ("on", "a", "criterion phenomenon automaton"),
    ("us", "ora", "corpus"),
    ("f", "ves", "shelf bookshelf half calf wolf loaf thief scarf elf hoof dwarf wharf self"),
    ("fe", "ves", "knife wife midwife housewife"),
    ("an", "en", "man woman chairman chairwoman freshman gentleman fireman policeman policewoman postman"),
    ("an", "en", "salesman spokesman spokeswoman businessman businesswoman craftsman fisherman sportsman"),
    ("", "ren", "child grandchild schoolchild stepchild"),
    ("", "en", "ox"),
    ("oot", "eet", "foot"),
    ("ooth", "eeth", "tooth"),
    ("oose", "eese", "goose"),
    ("ouse", "ice", "mouse louse"),
]
SINGULARS = {
    singular.removesuffix(ending) + plural_ending: singular
    for ending, plural_ending, singulars in _KINDS
    for singular in singulars.split()
}
