"""As much of the Hub's HTTP API as the real client needs in order to push and pull, on loopback."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_writetoken"
EMPTY = "0" * 40


@dataclass
class Repository:
    private: bool
    branches: dict = field(default_factory=lambda: {"main": EMPTY})
    commits: dict = field(default_factory=lambda: {EMPTY: {}})

    def files(self, revision="main"):
        return self.commits[self.branches.get(revision, revision)]


class LoopbackHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # by "models/owner/name"
        self.drops_commits = False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self, status=200, content=None, **headers):
        body = content if isinstance(content, bytes) else json.dumps({} if content is None else content).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body), "Content-Type": "application/json"}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def handle_request(self):
        path = unquote(urlsplit(self.path).path)
        if "/commit/" in path and self.server.drops_commits:
            self.rfile.read(1000)
            return self.connection.close()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        trusted = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if not trusted and ((self.command == "POST" and "paths-info" not in path) or path == "/api/whoami-v2"):
            return self.answer(401, {"error": "Invalid credentials"})
        if path in ("/api/whoami-v2", "/api/validate-yaml"):
            return self.answer(content={"name": "me", "auth": {"accessToken": {"role": "write"}}})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        found = re.fullmatch(r"(?:/api)?/(?:(models|datasets|spaces)/)?([^/]+/[^/]+)(?:/([^/]+)/([^/]+)/?(.*))?", path)
        kind, name, action, revision, file = found.groups() if found else [None] * 5
        repository = self.server.repositories.get(f"{kind or 'models'}/{name}")
        if repository is None or (repository.private and not trusted):
            return self.answer(404, X_Error_Code="RepoNotFound")
        if action == "branch":
            repository.branches.setdefault(revision, repository.branches["main"])
        commit = repository.branches.get(revision or "main", revision)
        if commit not in repository.commits:
            return self.answer(404, X_Error_Code="RevisionNotFound")
        files = repository.commits[commit]
        if action == "commit":
            return self.commit(repository, name, revision, body)
        if action == "preupload":
            modes = [
                {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in json.loads(body)["files"]
            ]
            return self.answer(content={"files": modes})
        if action in ("tree", "paths-info"):
            entries = [{"type": "file", "path": n, "size": len(data), "oid": etag(data)} for n, data in files.items()]
            return self.answer(content=[entry for entry in entries if entry["path"].startswith(file)])
        if action == "resolve":
            if file not in files:
                return self.answer(404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
            if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
                return self.answer(206, files[file][int(wanted[1]) : int(wanted[2]) + 1])
            return self.answer(content=files[file], ETag=f'"{etag(files[file])}"', X_Repo_Commit=commit)
        return self.answer(content={"id": name, "sha": commit, "siblings": [{"rfilename": n} for n in files]})

    do_GET = do_HEAD = do_POST = handle_request

    def create(self, request):
        kind, name = request.get("type", "model") + "s", f"{request['organization'] or 'me'}/{request['name']}"
        status = 409 if f"{kind}/{name}" in self.server.repositories else 200
        self.server.repositories.setdefault(f"{kind}/{name}", Repository(request.get("visibility") == "private"))
        self.answer(status, {"url": f"{self.server.url}/{'' if kind == 'models' else kind + '/'}{name}"})

    def commit(self, repository, name, branch, body):
        files = dict(repository.files(branch))
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        commit = repository.branches[branch] = etag(body + repository.branches[branch].encode())
        repository.commits[commit] = files
        self.answer(content={"commitUrl": f"{self.server.url}/{name}/commit/{commit}", "commitOid": commit})


def etag(data):
    return hashlib.sha1(data).hexdigest()
