"""A trial's result as JUnit XML, with a test case for each run."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kafkasim.errors import escape
from kafkasim.observe.report import Data
from kafkasim.trial.trial import FAILED, NO_FAULTS, NOT_TRIED


def junit(result: Data) -> str:
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name="kafkasim trial", time=str(result["seconds"]))

    def case(name: str, seconds: float = 0) -> Element:
        return SubElement(
            suite, "testcase", classname=result["promise"], name=name, time=str(seconds)
        )

    for run in result["strikes"]:
        element = case(run["name"], run["seconds"])
        if run["result"] == FAILED:
            message = ", ".join(f"{run[harm]:,} {harm}" for harm in run["broken"])
            lines = [*(run["stories"][harm] for harm in run["broken"]), run["repeat"]]
            SubElement(element, "failure", message=message).text = "\n".join(map(escape, lines))
        elif run["result"] == NOT_TRIED:
            SubElement(element, "skipped", message=run["reason"])
        SubElement(element, "system-out").text = escape(f"Its output is in {run['output']}")
    for name, reason in result["not_applicable"].items():
        SubElement(case(name), "skipped", message=reason)
    if problem := result["problem"] or result["stopped"]:
        name = "trial" if result["runs"] else NO_FAULTS
        SubElement(case(name), "error", message=escape(problem))
    counts = {
        "tests": "testcase",
        "failures": "*/failure",
        "errors": "*/error",
        "skipped": "*/skipped",
    }
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()}
    indent(suites)
    return tostring(suites, encoding="unicode") + "\n"
