"""What a game has sent: entities, fields, tags and relations."""
