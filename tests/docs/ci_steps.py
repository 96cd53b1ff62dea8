"""Runs the shell steps of the GitHub action or the GitLab job as the service would, from the files that ship.

ci_steps.py github FOLDER [EXPRESSION=VALUE...]    ci_steps.py gitlab FOLDER    ci_steps.py workflow FOLDER
"""
import os
import re
import subprocess
import sys
import tempfile

import yaml


def load(folder, name):
    with open(os.path.join(folder, name)) as file:
        return yaml.safe_load(file)


def github(folder, *assignments):
    action = load(folder, "action.yml")
    values = {f"inputs.{name}": spec["default"] for name, spec in action["inputs"].items()}
    values.update(each.split("=", 1) for each in assignments)

    def fill(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: values.get(found[1], ""), text)

    for step in action["runs"]["steps"]:
        assert "${{" not in step["run"], "an expression is spliced into shell text"
        with tempfile.NamedTemporaryFile("r") as output:
            env = dict(os.environ, GITHUB_ACTION_PATH=folder, GITHUB_OUTPUT=output.name)
            env.update({name: fill(value) for name, value in step["env"].items()})
            status = subprocess.call(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]], env=env,
                                     cwd=fill(step.get("working-directory", ".")))
            values.update(f"steps.{step['id']}.outputs.{line}".split("=", 1) for line in output.read().splitlines())
        if status != 0:
            break
    print("output exit-code:", fill(action["outputs"]["exit-code"]["value"]))
    return status


def gitlab(folder):
    job = load(folder, "gitlab.yml")[".pmubench-gate"]
    status = subprocess.call(["bash", "-eo", "pipefail", "-c", "\n".join(job["script"])])
    if status == 0 or job["artifacts"]["when"] == "always":
        for path in filter(os.path.exists, job["artifacts"]["paths"] + [job["artifacts"]["reports"]["junit"]]):
            print("published", path)
    return status


def workflow(folder):
    """actionlint reads no steps of an action, so this prints them as those of a workflow."""
    action = load(folder, "action.yml")
    inputs = {name: dict(spec, type="string") for name, spec in action["inputs"].items()}
    outputs = {name: spec["value"] for name, spec in action["outputs"].items()}
    job = {"runs-on": "ubuntu-24.04", "outputs": outputs, "steps": action["runs"]["steps"]}
    yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}, sys.stdout)
    return 0


if __name__ == "__main__":
    service, place = sys.argv[1:3]
    services = {"github": github, "gitlab": gitlab, "workflow": workflow}
    sys.exit(services[service](place, *sys.argv[3:]))
