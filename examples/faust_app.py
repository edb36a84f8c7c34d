"""An existing Faust app, with textdrift scoring added in two lines.

textdrift run support.baseline --bootstrap-servers localhost:9092 --topic support --role watcher &
python examples/faust_app.py worker
"""

import os

import faust

from stream_monitor.faust import attach

TOPIC = os.environ.get("TOPIC", "support")

app = faust.App(f"{TOPIC}-router", broker=f"kafka://{os.environ.get('BROKER', 'localhost:9092')}", web_enabled=False)


@app.agent(app.topic(TOPIC, value_serializer="raw"))
async def route(tickets):
    async for _ticket in tickets:
        pass  # the app's own work


attach(app, os.environ.get("BASELINE", "support.baseline"), TOPIC)

if __name__ == "__main__":
    app.main()
