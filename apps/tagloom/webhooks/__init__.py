"""Tell other servers what happens in a project, signed by Standard Webhooks."""
