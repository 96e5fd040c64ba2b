"""The archive's database: SQLite or PostgreSQL."""
