"""The interactive map. `content` gathers what it shows, and `page` makes one file of that."""
