"""What a homework asks for, and how an uploaded zip is checked and scored."""
