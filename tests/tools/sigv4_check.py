"""Checks logged requests against AWS Signature Version 4, and prints how many there were."""
import hashlib
import hmac
import json
import re
import sys


def check(request, key_id, secret, region):
    match = re.fullmatch(
        r"AWS4-HMAC-SHA256 Credential=([^/]+)/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)",
        request["authorization"])
    used_id, scope, signed, signature = match.groups()
    date = request["x-amz-date"]
    assert (used_id, scope) == (key_id, f"{date[:8]}/{region}/s3/aws4_request"), scope
    sent = sorted(name for name, value in request.items()
                  if value and (name == "host" or name.startswith("x-amz-")))
    assert signed.split(";") == sent, signed
    canonical = "\n".join([request["method"], request["uri"], "",
                           *(f"{name}:{request[name]}" for name in sent), "",
                           signed, request["x-amz-content-sha256"]])
    digest = hashlib.sha256(canonical.encode()).hexdigest()
    key = b"AWS4" + secret.encode()
    for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{date}\n{scope}\n{digest}"]:
        key = hmac.digest(key, part.encode(), "sha256")
    assert key.hex() == signature, request


requests = [json.loads(line) for line in sys.stdin]
for each in requests:
    check(each, *sys.argv[1:])
print(len(requests))
