"""What a server keeps: the requests that it has carried out, and the alarms that have rung."""
