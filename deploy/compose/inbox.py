"""Stand in for the teams' pagers: print a line for each alert that Alertmanager sends. Usage: inbox.py HOST PORT"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any


class Inbox(BaseHTTPRequestHandler):
    timeout = 30

    def do_POST(self) -> None:
        notification = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        for alert in notification["alerts"]:
            name, summary = alert["labels"]["alertname"], alert["annotations"].get("summary", "")
            print(notification["receiver"], alert["status"], name, json.dumps(summary), flush=True)
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    HTTPServer((sys.argv[1], int(sys.argv[2])), Inbox).serve_forever()
