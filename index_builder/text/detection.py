"""Tells a text's language by counting stop words. A word that several languages have counts for each."""

from collections import Counter, defaultdict

_STOP_WORDS = {
    "en": "the and of to in is a for that with this on are from be by it as or at an if not you we will was has",
    "de": "der die das und ist nicht mit von für ein eine auf sich den im in zu dem des wir sie es am an auch "
    "werden wird sind bei nach oder um zum zur was ihr ihre bitte aus",
    "fr": "le la les de des et est un une dans pour sur pas du au aux avec sont qui que en à a ce cette il nous "
    "vous par ne se plus ou on",
    "es": "el la los las de del y en que un una es por para con no se su sus al a como más pero lo o son está",
    "it": "il la le lo i di del della dei delle e è che un una per con non si in a al alla da sono gli più nel",
    "pt": "o a os as de do da dos das e é que um uma em no na para por com não se ao à são mais ou também",
    "nl": "de het een en van is dat op te in met voor niet zijn ook aan er om bij naar of wordt worden we je u die",
    "ca": "el la els les de del dels i en que un una és per amb no es al als a més són com aquest aquesta hi",
    "ro": "și şi de la în cu pe un o este sunt nu să care din pentru a al ale mai se sau că fost",
    "sv": "och att det som en ett är av för på med till den har de inte om vi i kan från eller ska du",
    "da": "og at det som en et er af for på med til den har de ikke om vi i kan fra eller skal du efter bliver "
    "blev hvad nogle være ud op mellem",
    "no": "og at det som en et er av for på med til den har de ikke om vi i kan fra eller skal du etter blir "
    "ble hva noen være ut opp mellom å",
    "fi": "ja on ei että se ovat oli tai myös kun mutta joka sekä kanssa voi tämä ole jos niin mukaan kuin",
    "et": "ja on ei et see oli või ka kui aga mis ning koos oma kes seda siis ole kõik nii",
    "hu": "a az és hogy nem is egy van meg de vagy csak már ez azt volt kell lesz még mint minden után",
    "tr": "ve bir bu için ile de da çok olarak daha olan en gibi kadar sonra veya her ise değil tarafından",
    "pl": "i w z na do nie się że to jest o a od po za dla przez oraz jak są czy lub które będzie",
    "cs": "a v z na do se že to je o s od po za pro jako jsou nebo které který také při ve k bude není",
    "lt": "ir yra kad su iš į bet tai kaip buvo ar apie nuo iki bei taip po per savo arba",
    "id": "yang dan di ke dari ini itu untuk dengan tidak pada adalah akan dalam atau juga kami oleh",
    "eu": "eta da ez bat du dira ere edo izan baina dute hau behar egin zen ditu dago beste",
    "ga": "an na agus ar is le go sa ag tá bhí sé ní don atá chun seo sin leis mar",
    "eo": "la kaj de en estas al ne por kun ke mi ni ili tiu kiu sed ankaŭ aŭ pri estis",
    "sr": "je i u na se da za su od sa a o ne to kao koji koja što ili će biti iz "
    "је и у на се да за су од са а о не то као који која што или ће бити из",
    "ru": "и в не на что это с по как для к из о от у за а то или мы вы при все будет был также",
    "el": "και το η ο της του των την τα να με σε για από είναι που στο στην οι δεν θα",
    "ar": "في من على إلى أن عن مع هذا هذه التي الذي ما لا أو كان بعد كل",
    "hi": "के का की है में और को से पर यह हैं कि लिए एक नहीं भी था",
    "ne": "र छ छन् हो पनि यो मा को लागि भएको गर्न गरेको थियो तथा एक भने",
    "hy": "և եւ է են որ այս էր համար հետ մասին ու կամ չի այն իր նաև",
    "ta": "மற்றும் ஒரு இந்த இது என்று அந்த என உள்ள அல்லது மேலும் என்ற வேண்டும் உள்ளது போது",
    "yi": "און די דער פון אין איז צו מיט ניט דאָס אַ זיך האָט אויף פֿון",
}
KNOWN = frozenset({*_STOP_WORDS, "nb", "nn"})
OTHER = "other"
_ENOUGH = 4  # different stop words
_SHARE = 0.1  # of all the words; lists of names and source code have fewer stop words

_LANGUAGES_OF: dict[str, list[str]] = defaultdict(list)
for _language, _words in _STOP_WORDS.items():
    for _word in _words.split():
        _LANGUAGES_OF[_word].append(_language)
_WORDS_OF = {language: frozenset(words.split()) for language, words in _STOP_WORDS.items()}
_WORDS_OF |= {"nb": _WORDS_OF["no"], "nn": _WORDS_OF["no"]}
_ALL = frozenset(_LANGUAGES_OF)


def hinted_language(text: str, presumed: str) -> str:
    """A quick look at a few words: `presumed`, OTHER if a closer look may find another, or "" for no sign."""
    found = _ALL.intersection(text.lower().split())
    usual = len(found & _WORDS_OF[presumed])
    if len(found) - usual >= max(usual // 2, 2):
        return OTHER
    return presumed if usual >= _ENOUGH - 1 else ""


def clear_language(text: str, presumed: str) -> str:
    """The language that the text is plainly in, or else "". It must clearly beat `presumed`, one of KNOWN."""
    words = text.lower().split()
    found, usual = _ALL.intersection(words), _WORDS_OF[presumed]
    if len(found) < _ENOUGH:
        return ""
    counts = Counter(filter(found.__contains__, words))
    votes = Counter(language for word in sorted(found) for language in _LANGUAGES_OF[word])
    [(best, different)] = votes.most_common(1)
    own = _WORDS_OF[best]
    if different < _ENOUGH or sum(counts[word] for word in own) < _SHARE * len(words):
        return ""
    if own is usual:
        return presumed
    support, doubt = (sum(counts[word] for word in only) for only in (own - usual, usual - own))
    return best if len(found & own - usual) >= _ENOUGH - 1 and support > 3 * doubt else ""
