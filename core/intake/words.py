"""What general words in a column's name, or in its values, suggest about it."""

import re
import unicodedata
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


YES = _set("1 yes y true t ja oui si sí sim evet tak да 是")
NO = _set("0 no n false f nein nee non não nao hayır nie нет 否")
CHECKS = _set("✓ ✔ √ ☑")
CROSSES = _set("x × ✗ ☒")
FOUND = YES | CHECKS | CROSSES | _set("positive pos + present checked")
NOT_FOUND = NO | _set("negative neg absent ☐ unchecked")
UNKNOWN = _set(
    "? na n/a nan null unk unknown not_known missing pending not_recorded not_available "
    "not_done not_measured not_tested not_assessed "
    "lost_to_follow-up lost_to_follow_up lost_to_followup ltfu"
)
NOBODY = UNKNOWN | _set(
    "0 none unidentified anonymous anon new temp tbc tbd no_id john_doe jane_doe unbekannt inconnu"
)

SEXES = [_set(pair) for pair in ("m f", "m w", "male female", "man woman", "男 女")]

_PERSON = _set(
    "patient patients pat pt subject subj individual participant person paciente paziente "
    "patienten hasta mrn nhs pid ptid usubjid subjid chart"
)
_NUMBER = _set("id ids identifier no nr nbr num number code key uid uuid nummer numero")
_RECORD = _set("record case study unique medical research anon anonymous of de")
_NOT_A_FINDING = _set(
    "row rownames index idx unnamed serial seq sn sr s encounter admission visit sample specimen "
    "accession episode bed room phone telephone ssn hospital fall "
    "hosp account acct"
)
_PATIENT_LABEL = _PERSON | _NUMBER | _RECORD
_NAME = _set("name surname firstname lastname forename initials")
_NAME_COMPANY = _PERSON | _set("first last full given family")
_BED = _set(
    "bed beds bedspace cot room bay cubicle trolley bett zimmer lit chambre cama letto 床号"
)
_ROW = _set("row rownames index idx unnamed serial seq sn sr column")
_WARD = _set("ward unit department dept station service")
_NOMINAL = _set(
    "race ethnicity ethnic site centre center hospital clinic ward region country department "
    "type mode code marital occupation insurance diagnosis icd drg surgeon doctor physician "
    "provider city county zip postcode batch plate"
)
_SEX = _set("sex gender male female geschlecht sexe sexo sesso geslacht cinsiyet 性别")
_AGE = _set("age alter edad idade eta leeftijd yas 年龄")
_BIRTH = _set("dob yob birth birthdate birthday born geburtsdatum naissance nacimiento 出生日期")
_FACT_COMPANY = _PERSON | _set(
    "at on in of de is m f d dt y yr yrs years year date fecha admission baseline visit anchor"
)
_AMOUNT = _set("number count n num days years age visits admissions score")
_CLASSIFICATION = _set(
    "icd drg cpt snomed dx diag diagnosis diagnose procedure proc zip postcode code"
)
_MAY_NAME_CLASSIFICATION = re.compile("|".join(_CLASSIFICATION))  # quick, for a wide file
_CLASSIFICATION_COMPANY = _set(
    "codes cd cm pcs ct ms apr primary secondary main principal other first second third "
    "admission admitting discharge final ed cause of death"
)
_DATED = _set("birth admission admit onset diagnosis surgery visit discharge death")
_GOOD_OUTCOME = re.compile(
    r"\b(alive|surviv\w*|recover\w*|cured?|healthy?|healed|benign|discharged?|home|success\w*"
    r"|improve\w*|remission|respon[ds]\w*|good|favou?rable|independen\w*|normal|free)\b"
)
_NEGATION = re.compile(r"^(?!.*\byes\b).*\b(no|not|non|never|without) ")
_DEATH = (
    r"death\w*|died|dead(?! space)|deceased|expired?|fatal\w*|mortality|verstorben|deces|muerte"
    r"|fallec\w*|obito|exitus"
)
_NAMES_DEATH = re.compile(rf"\b({_DEATH})\b|死亡")

# These set a column aside, since a mere warning would leave an inflated AUROC standing. A score
# of a later event is a forecast of it, but a score at a later moment is itself late.
_HINDSIGHT = re.compile(
    r"\b(?P<moment>discharg\w*|disch|disposition|follow ?up|fu ?(time|days|months|years)|final"
    r"|outcomes?|censor\w*|autopsy|entlass\w*|sortie|taburcu)\b"
    rf"|\b({_DEATH}|los|length of \w* ?stay|lengthofstay|(icu|hospital) stay"
    r"|stay (days|length|duration)|surviv\w*|surv|alive|readmi\w*"
    r"|(time|days|months|years) (to|until)|(os|pfs|dfs|rfs) (time|days|months|status|event)"
    r"|(icu|hospital|vent\w*)( free)? days|days (in|on) (icu|hospital|vent\w*)"
    r"|ever (admitted|ventilated|intubated)|verweildauer|estancia)\b|出院|死亡|住院天数|随访"
    r"|^(time( (days|weeks|months|years))?|days|months|event|status|stay)$"
)
# A word qualifies only its own phrase: "previous" is about the residence in "discharge to
# previous residence". "Of", "in" and "for" join, as in "history of readmission".
_PHRASE_END = re.compile(r"\b(to|at|on|upon|from|with|after|before|by|until|and|or)\b")
_EARLIER = re.compile(r"\b(prior|previous|prev|past|history|hx|family|predicted)\b")
_FORECAST = re.compile(r"\b(risk|score|index|probability)\b")
_SYMPTOM = re.compile(r"\b(nasal|vaginal|nipple|ear|eye|urethral|wound|purulent) discharge")
_HOURS_IN = {
    "s": 1 / 3600, "sec": 1 / 3600, "second": 1 / 3600, "min": 1 / 60, "minute": 1 / 60,
    "h": 1.0, "hr": 1.0, "hour": 1.0, "d": 24.0, "day": 24.0, "week": 168.0, "month": 730.5,
    "year": 8766.0, "pod": 24.0, "wk": 168.0,
}  # fmt: skip
_STEP = _set("visit timepoint period phase wave window")  # these give an order, and no hours
_WHEN = _STEP | _set("minutes day days hour hours week weeks month months")
_CLOCK = _set("time clock hour tm hhmm zeit uhrzeit heure hora ora")
_CALENDAR = _set("date day dt datetime timestamp datum fecha data of at on")
_STAY = _set("encounter enc admission admit adm hadm episode stay spell hospitalisation csn")
_ARRIVAL = _set("admission admit admitted adm arrival admittime admitdate aufnahme ingreso")
_TIME_COMPANY = _set(
    "time test sample draw measurement obs observation study elapsed in of no number icu hospital"
)


@lru_cache(maxsize=65536)
def words_in(name: str) -> tuple[str, ...]:
    """Split at case, digits and punctuation: "SampleID" and "sample_id" give the same words."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z])(?=[A-Z][a-z]{2})", " ", plain)
    found: list[str] = []
    for word in re.findall(r"[^\W\d_]+", spaced.casefold()):
        joined = re.fullmatch(r"(.+?)(id|no|nr|num|number|nummer|name)", word)
        is_joined = joined and joined[1] in _PERSON | _RECORD | _NOT_A_FINDING
        found += joined.groups() if joined and is_joined else [word]
    return tuple(found)


@lru_cache(maxsize=65536)
def patient_name_score(name: str) -> int:
    """2 for a name such as "patient_id", 1 for one such as "id" or "record_no", else 0."""
    if re.search("患者(编号|id)|病人(编号|id)|住院号|病案号|病历号", name.casefold()):
        return 2
    parts = words_in(name)
    found = set(parts)
    if parts in (("hospital", "number"), ("hospital", "no")):
        return 2
    # Alone, "PT" is a clotting time, and "number of patients" is a count.
    if not found <= _PATIENT_LABEL or parts in (("pt",), ("pat",)) or "of" in found:
        return 0
    if found & _PERSON:
        return 2
    return int("id" in found or bool(found & _NUMBER and found & {"record", "case", "study"}))


def names_identifier(name: str) -> bool:
    parts = words_in(name)
    found = set(parts)
    if patient_name_score(name) or (parts and parts[-1] in ("id", "identifier", "uuid")):
        return True
    if found & _NAME:
        return _is_about(name, _NAME, _NAME_COMPANY)
    numbered = found & _NUMBER or ("#" in name and found)
    labels = numbered or found & {"row", "rownames", "index", "unnamed", "ssn", "phone"}
    # "NO" is nitric oxide and "code" may be a diagnosis.
    return bool(labels) and found <= _NUMBER | _NOT_A_FINDING and name not in ("NO", "code", "Code")


def names_day(name: str) -> bool:
    """Whether large numbers under this name are dates, as R, Stata and SAS count them."""
    found = set(words_in(name))
    return "date" in found or bool(found & {"d", "dt"} and found & _DATED)


def _is_about(name: str, subject: frozenset[str], company: frozenset[str]) -> bool:
    """Whether the name has a word for the subject, and no word that could make it another."""
    found = set(words_in(name))
    return bool(found & subject) and found <= subject | company


def names_classification(name: str) -> bool:
    """As "dx1" and "icd9_code" do, and "age at diagnosis" does not."""
    if not _MAY_NAME_CLASSIFICATION.search(name.casefold()):
        return False
    if re.search(r"icd[-_ ]?(?:9|10|11)", name.casefold()):
        return _AMOUNT.isdisjoint(words_in(name))
    return _is_about(name, _CLASSIFICATION, _CLASSIFICATION_COMPANY)


def names_age(name: str) -> bool:
    return _is_about(name, _AGE, _FACT_COMPANY)


def names_birth(name: str) -> bool:
    return _is_about(name, _BIRTH, _FACT_COMPANY)


def names_fixed_fact(name: str) -> bool:
    """A person's sex, date of birth, name or number."""
    return _is_about(name, _SEX | _BIRTH, _FACT_COMPANY) or names_person(name)


def names_person(name: str) -> bool:
    """A person's name or their own number. One person may have several records or cases."""
    numbered = patient_name_score(name) == 2 and {"record", "case"}.isdisjoint(words_in(name))
    return numbered or _is_about(name, _NAME, _NAME_COMPANY)


def names_bed(name: str) -> bool:
    return _is_about(name, _BED, _NUMBER | _WARD | _PERSON | {"space"})


def names_ward(name: str) -> bool:
    return _is_about(name, _WARD, _NUMBER | {"name"})


def names_place(name: str) -> bool:
    """A bed, or a count of the rows, which tomorrow may be someone else's."""
    found = set(words_in(name))
    return bool(found & (_BED | _ROW)) or found <= {"no", "nr", "number", "s"}


def names_nominal(name: str) -> bool:
    """Whether whole numbers under this name are labels rather than amounts."""
    found = set(words_in(name))
    return bool(found & _NOMINAL) and not found & _AMOUNT


def names_good_outcome(name: str) -> bool:
    """As "survived" and "no complication" do, and "did not survive" does not."""
    text = " ".join(words_in(name))
    return bool(_GOOD_OUTCOME.search(text)) != bool(_NEGATION.search(text))


def names_death(name: str) -> bool:
    return bool(_NAMES_DEATH.search(" ".join(words_in(name))))


def hindsight_in(name: str) -> str | None:
    """The words that suggest that a column is filled in after the outcome."""
    text = _SYMPTOM.sub("symptom", " ".join(words_in(name)))
    for match in _HINDSIGHT.finditer(text):
        before = _PHRASE_END.split(text[: match.start()])[-1]
        phrase = before + _PHRASE_END.split(text[match.end() :])[0]
        if match["moment"]:
            is_early = _EARLIER.search(before)
        else:
            is_early = _EARLIER.search(phrase) or _FORECAST.search(phrase)
        if not is_early:
            return match.group()
    return None


def names_time(name: str) -> bool:
    """Whether numbers under this name say when a row was taken ("Prothrombin time" does not)."""
    found = set(words_in(name))
    if not found & (_WHEN | {"time"}):
        return False
    units = {word for word in found if word.removesuffix("s") in _HOURS_IN}
    return bool(found & {"from", "since"}) or found <= _WHEN | _TIME_COMPANY | units


def names_period(label: str) -> bool:
    """As "Day 2", "0-6h" and "visit 3" do."""
    return bool(unit_of_time(label) or _STEP.intersection(words_in(label)))


def names_clock(name: str) -> bool:
    return not _CLOCK.isdisjoint(words_in(name))


def subject_of_time(name: str) -> frozenset[str]:
    """What a date or a clock is of: "sample", for both "sample_date" and "Time of sample"."""
    return frozenset(words_in(name)) - _CLOCK - _CALENDAR


def names_stay(name: str, is_date: bool) -> bool:
    """A stay's number, or the date on which it began."""
    if is_date:
        return _is_about(name, _ARRIVAL, _CLOCK | _CALENDAR | {"hospital", "hosp"})
    found = set(words_in(name))
    numbered = found & _NUMBER - {"code"} or "#" in name or found <= {"encounter", "episode", "csn"}
    return bool(numbered) and _is_about(name, _STAY, _NUMBER | _PERSON | {"hospital", "icu"})


def unit_of_time(text: str) -> float | None:
    """The hours in the first unit that it names."""
    units = (_HOURS_IN.get(x) or _HOURS_IN.get(x.removesuffix("s")) for x in words_in(text))
    return next(filter(None, units), None)


def hours_per_unit(name: str) -> float | None:
    """The unit of a numeric time column. Days unless it says; None for a count of visits."""
    return unit_of_time(name) or (None if _STEP.intersection(words_in(name)) else 24.0)
