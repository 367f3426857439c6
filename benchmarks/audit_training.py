"""Train the networks of `fit`, on errors planted in public ontologies. DPV is never among them.

python -m benchmarks.audit_training            # scoring/fit/weights.npz; about 5 CPU minutes
python -m benchmarks.audit_training --left-out  # also one set without each ontology, for benchmarks.audit
"""

import sys

from benchmarks.audit_lessons import Lesson, learn, lessons
from benchmarks.audit_sets import encoder, ontology, work_folder
from kg.scoring.fit.network import WEIGHTS

# The errors to plant in each.
ERRORS = {
    "ENVO": 7000,
    "SO": 6000,
    "DOID": 4000,
    "EDAM": 6000,
    "FIBO": 6000,
    "OEO": 4000,
    "EMAPA": 7000,
    "PhySH": 3000,
    "UNESCO": 3000,
    "FAO": 600,
    "GDPRtEXT": 800,
    "pizza": 200,
    "wine": 300,
}
# These are left out together, each small one beside a large one on another subject.
LEFT_OUT = [
    ("ENVO", "GDPRtEXT"),
    ("SO",),
    ("DOID",),
    ("EDAM",),
    ("FIBO", "FAO"),
    ("OEO",),
    ("EMAPA",),
    ("UNESCO",),
]
JUDGES = 5


def lessons_of(name: str) -> list[Lesson]:
    plain, whole, encode = ontology(name, plain=True), ontology(name), encoder()
    forms = [(plain, ERRORS[name])]
    if whole.axioms.height > 1.05 * plain.axioms.height:
        forms.append((whole, ERRORS[name] // 4))
    return [
        lesson
        for form, errors in forms
        for lesson in lessons(
            form.concepts, form.axioms["child", "relation", "parent"].to_numpy(), encode, errors
        )
    ]


def main() -> None:
    taught = {name: lessons_of(name) for name in ERRORS}
    for names in [(), *(LEFT_OUT if "--left-out" in sys.argv else [])]:
        networks = learn([lesson for name in ERRORS if name not in names for lesson in taught[name]], JUDGES)
        for path in [work_folder() / f"without-{name}.npz" for name in names] or [WEIGHTS]:
            networks.save(path)
            print(path, flush=True)


if __name__ == "__main__":
    main()
