"""The projections that a node runs."""

from hotcold_server.eventsourcing.runner import Projection
from hotcold_server.records.projection import RecordsProjection
from hotcold_server.records.writing import Records


def all_projections(records: Records) -> list[Projection]:
    return [
        RecordsProjection(records),
    ]
