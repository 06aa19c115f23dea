"""Tests against random networks that share something with the observed one."""
