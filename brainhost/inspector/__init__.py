"""The web page that shows why agents do what they do."""
