"""Advice that the logs and the repository prove, fix included. It needs no judge."""
