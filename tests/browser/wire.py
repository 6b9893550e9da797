"""A visitor who speaks Streamlit's protocol with no browser, so that many fit on one machine."""

import re
import time
import uuid
from contextlib import ExitStack

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE_SECONDS = 900
POLL_SECONDS = 0.25


class WireVisitor(ExitStack):
    def __init__(self, url):
        super().__init__()
        self.url, self.page, self.session = url, "", ""
        self.elements = {}  # by their place on the page
        self.received = []  # every byte that the server sent
        self.http = self.enter_context(requests.Session())
        self.http.trust_env = False
        self.http.get(f"{url}/_stcore/health")
        self.http.headers["X-Xsrftoken"] = self.http.cookies["_streamlit_xsrf"]
        address = f"{url.replace('http', 'ws')}/_stcore/stream"
        self.socket = self.enter_context(
            connect(address, max_size=None, proxy=None, ping_interval=None, open_timeout=60)
        )

    def go_to(self, page):
        self.page = page
        self._settle()

    def choose(self, key, text):
        self._settle(WidgetState(id=self.widget(key).id, string_value=text))

    def choose_all(self, key, *texts):
        """For a multiselect, or the stop of a select slider."""
        self._settle(WidgetState(id=self.widget(key).id, string_array_value={"data": texts}))

    def click(self, key):
        self._settle(WidgetState(id=self.widget(key).id, trigger_value=True))

    def enter_number(self, key, number):
        self._settle(WidgetState(id=self.widget(key).id, double_value=number))

    def upload(self, key, name, content):
        request = {"request_id": "upload", "file_names": [name], "session_id": self.session}
        (urls,) = self._ask(BackMsg(file_urls_request=request), "file_urls_response").file_urls
        self.http.put(
            self.url + urls.upload_url, files={"file": (name, content)}
        ).raise_for_status()
        info = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        state = {"uploaded_file_info": [info]}
        self._settle(WidgetState(id=self.widget(key).id, file_uploader_state_value=state))

    def download(self, key, meanwhile=lambda: None):
        """`meanwhile` runs between the click and the fetch."""
        button = self.widget(key)
        path = button.url
        if button.deferred_file_id:
            request = {
                "request_id": uuid.uuid4().hex,
                "session_id": self.session,
                "deferred_file": {"file_id": button.deferred_file_id},
            }
            message = BackMsg(backend_operation_request=request)
            path = self._ask(message, "backend_operation_response").deferred_file.url
        meanwhile()
        response = self.http.get(self.url + path)
        response.raise_for_status()
        return response.content

    def widget(self, key):
        for element in self.elements.values():
            body = getattr(element, element.WhichOneof("type"))
            if re.search(rf"-{key}(_\d+)?$", getattr(body, "id", "")):
                return body
        raise KeyError(f"No widget '{key}'; the page says {[a.body for a in self.shown('alert')]}")

    def shown(self, kind):
        return [getattr(e, kind) for e in self.elements.values() if e.WhichOneof("type") == kind]

    def metrics(self):
        return {metric.label: metric.body for metric in self.shown("metric")}

    def _settle(self, *changes):
        deadline = time.monotonic() + PATIENCE_SECONDS
        self._run(changes)
        while self.shown("progress"):
            assert time.monotonic() < deadline, "The page never finished"
            time.sleep(POLL_SECONDS)
            self._run(())

    def _run(self, changes):
        state = {"page_name": self.page, "widget_states": {"widgets": changes}}
        message = BackMsg(rerun_script=state)
        self.socket.send(message.SerializeToString())
        while self._receive("script_finished") == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            pass

    def _ask(self, message, answer):
        self.socket.send(message.SerializeToString())
        return self._receive(answer)

    def _receive(self, wanted):
        while True:
            self.received.append(self.socket.recv(PATIENCE_SECONDS))
            message = ForwardMsg.FromString(self.received[-1])
            if message.HasField("new_session"):
                self.session, self.elements = message.new_session.initialize.session_id, {}
            elif message.delta.HasField("new_element"):
                self.elements[tuple(message.metadata.delta_path)] = message.delta.new_element
            if message.WhichOneof("type") == wanted:
                return getattr(message, wanted)
