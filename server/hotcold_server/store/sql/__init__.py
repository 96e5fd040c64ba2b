"""The archive's SQL. It blocks, and SQLAlchemy is slow to import, so only threads come in here."""
