"""How each operating system lists, opens and controls its cameras."""
