"""Train on event types of your own: python examples/own_schema.py FOLDER

The documents here are made up, and far too few for real use.
"""

import itertools
import sys
from typing import Any

from transformers import pipeline

from modeling_spare import EventType, Schema
from modeling_spare.training import train

schema = Schema((EventType("Acquisition", ("Buyer", "Company"), "{Buyer} took over {Company}"),))


def document(buyer: str, verb: str, company: str) -> dict[str, Any]:
    text = f"On Friday {buyer} {verb} {company}, and shares rose."

    def span(word: str) -> dict[str, int]:
        return {"start": text.index(word), "end": text.index(word) + len(word)}

    arguments = [{"role": "Buyer", **span(buyer)}, {"role": "Company", **span(company)}]
    return {"text": text, "events": [{"event_type": "Acquisition", "trigger": span(verb), "arguments": arguments}]}


pairs = itertools.permutations(["Norvik", "Halden Foods", "Brightline", "Osmo Labs"], 2)
verbs = itertools.cycle(["bought", "acquired", "took over"])
documents = [document(buyer, next(verbs), company) for buyer, company in pairs]

train(documents, sys.argv[1], schema=schema, num_train_epochs=3, batch_tokens=32)
print(pipeline("event-extraction", model=sys.argv[1])("Last year Tessel bought Marlow Steel."))
