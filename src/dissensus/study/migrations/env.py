"""Alembic's entry point. The store hands it a connection that already holds the write lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="format")
context.run_migrations()
