"""Projects, their members and vocabulary, and the policy on who may do what."""
