"""Decide how a later statement bears on an earlier one."""

from memory.conflicts.verdicts import Relation, Statement, Verdict, relate

__all__ = ["Relation", "Statement", "Verdict", "relate"]
