"""Office Open XML: Word, PowerPoint and Excel files since 2007."""
