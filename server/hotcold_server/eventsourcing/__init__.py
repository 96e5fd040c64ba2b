"""Event sourcing on Redis streams. It knows no game: matches and tournaments are its two users.

Read it in this order. From a command to its events: decider, stream, store, aggregate, registry.
Keeping up with other nodes and with time: subscriptions, snapshots, deadlines.
From a finished stream to a read model: outbox, journal, runner.
"""
