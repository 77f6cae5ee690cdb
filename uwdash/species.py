"""Species names, which detectors and annotators spell differently."""

UNLABELLED = "unlabelled"


def species_key(name: str) -> str:
    """What two spellings of one name share: `PENIAGONE_VITREA` and `Peniagone vitrea`."""
    return " ".join(name.replace("_", " ").casefold().split()) or UNLABELLED
