"""Results as text for other programs: SARIF, GitHub annotations and a web page. Nothing here writes."""
