"""Every route says what it returns, keeps to that, and survives whatever its schema allows."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

EXAMPLES = 6
# These open a path, an address or a listener, and a made-up one must not be opened.
NOT_FUZZED = ("POST /v1/notes", "PUT /v1/device/push", "POST /v1/device/push/test", "POST /v1/devices")
# Made-up values of these would only test the same refusal, or open a new profile, for every route.
ADDRESSING = ("profile", "zone", "lang")


def test_every_route_has_a_response_schema(api):
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            bodies = [each for code, each in operation["responses"].items() if code in ("200", "201")]
            schemas = [kind["schema"] for body in bodies for kind in body.get("content", {}).values()]
            assert "204" in operation["responses"] or (schemas and all(schemas)), f"{method} {path}"


def test_no_request_is_a_server_error(api, cli):
    for text in ("Dentist every Friday at 3pm", "My sister is Anna", "Paid 12 pounds for lunch"):
        api.post("/v1/ask", json={"text": text})
    api.patch("/v1/lists/shopping", json={"add": ["oats"]})
    api.patch("/v1/memories/1", json={"tags": ["health"]})
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    # Reads first, while there is something to read.
    for operation in sorted(operations, key=lambda each: each.method.upper() != "GET"):
        if operation.label not in NOT_FUZZED:
            fuzz(api, operation)


def fuzz(api, operation):
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy())
    def check(case):
        for part in (case.query, case.body):
            for name in ADDRESSING if isinstance(part, dict) else ():
                part.pop(name, None)
        if isinstance(number := case.path_parameters.get("id"), int):
            case.path_parameters["id"] = number % 5 + 1
        case.call_and_validate(
            base_url=api.where.url,
            headers={"Authorization": api.headers["Authorization"]},
            checks=[not_a_server_error, content_type_conformance, response_schema_conformance],
        )

    check()
