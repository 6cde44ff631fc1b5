"""The base grammar of Konstas and Lapata (after Liang, Jordan and Klein 2009): records, then fields, then words."""
