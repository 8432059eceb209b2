"""How far each person and each label can be trusted: skill, gold, review and audits."""
