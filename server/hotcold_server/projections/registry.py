"""The projections that a node runs."""

from hotcold_server.projections.records import RecordsProjection
from hotcold_server.projections.runner import Projection
from hotcold_server.store.records import Records


def all_projections(records: Records) -> list[Projection]:
    return [
        RecordsProjection(records),
    ]
