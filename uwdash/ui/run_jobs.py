"""Jobs as the catalog holds them, whoever started them and from wherever."""

from collections.abc import Callable, Sequence

import streamlit as st

from uwdash.analysis.labels import name_runs
from uwdash.detect.models import hub_name
from uwdash.jobs.plan import PlannedRun, plan_runs
from uwdash.jobs.requests import RunRequest
from uwdash.plurals import counted
from uwdash.ui import view
from uwdash.ui.jobs import show_job
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.workspace.allowed import check_models
from uwdash.workspace.records import Basis, Job, Run

_JOBS_SHOWN = 5
_PROBLEMS_SHOWN = 10


def jobs_of(kind: str) -> list[Job]:
    """The newest first."""
    jobs = reversed(list(site().workspace.catalog.all(Job).values()))
    return [job for job in jobs if job.request["kind"] == kind]


def show_jobs(jobs: Sequence[Job], outcome: Callable[[Job], None]) -> None:
    """The newest few and all that are running, each with what `outcome` draws once it has ended."""
    shown = st.session_state.get("jobs-shown", _JOBS_SHOWN)
    for place, job in enumerate(jobs):
        if place < shown or job.status == "running":
            with st.container(border=True, key=f"job-{job.id}"):
                show_job(job)
                if not job.active:
                    outcome(job)
    if len(jobs) > shown:
        more = {"jobs-shown": shown + 2 * _JOBS_SHOWN}
        label = f"Show earlier ones ({len(jobs) - shown:,})"
        st.button(label, type="tertiary", on_click=st.session_state.update, args=[more])


def planned(request: RunRequest) -> list[PlannedRun] | None:
    """None while a model has yet to be downloaded: merely opening a link must not do that."""
    check_models(request.configs, request.detector)
    if remote := _remote_models(request):
        used = (job for job in jobs_of("run") if job.status != "failed")
        requests = (RunRequest.model_validate(job.request) for job in used)
        if not any(remote <= _remote_models(earlier) for earlier in requests):
            return None
    return plan_runs(site().workspace, request)


def describe_plan(runs: list[PlannedRun] | None) -> str:
    if runs is None:
        return "Starting fetches the model from Hugging Face, once."
    return f"{counted(len(runs), 'run')}, {sum(one.cached for one in runs):,} cached"


def start_runs(request: RunRequest) -> Job:
    check_models(request.configs, request.detector)
    return site().runner.submit(request)


def show_runs_of(job: Job) -> None:
    """What became of a job's runs, and the way to their results."""
    catalog = site().workspace.catalog
    runs, entries = catalog.all(Run), job.result.get("runs", [])
    kept = [entry for entry in entries if entry["run_id"] in runs]
    done = [entry for entry in kept if runs[entry["run_id"]].done]
    facts = [f"{job.created:%d %b %Y, %H:%M} UTC"]
    if entries:
        facts.append(f"{len(done):,} finished, {sum(e['cached'] for e in done):,} from the cache")
    facts += [f"{len(entries) - len(kept):,} deleted since"] * (
        job.status == "done" and kept != entries
    )
    facts += ["simulated data"] * any(runs[entry["run_id"]].simulated for entry in kept)
    st.caption(" · ".join(facts))
    _explain([runs[entry["run_id"]] for entry in kept])
    if done:
        bases = [catalog.get(Basis, id) for id in dict.fromkeys(e["basis_id"] for e in done)]
        _offer_results(job, [runs[entry["run_id"]] for entry in done], bases)


def _remote_models(request: RunRequest) -> set[str]:
    models = [config.parameters.get("appearance") for config in request.configs]
    models.append(request.detector.model if request.detector else None)
    return {model for model in models if model and hub_name(model)}


def _explain(runs: Sequence[Run]) -> None:
    names = name_runs({run.config_id: run for run in runs}, with_detections=False)
    # The job has already given the cause of a lone run's failure.
    odd = [run for run in runs if (run.done and not run.box_count) or (run.error and len(runs) > 1)]
    for run in odd[:_PROBLEMS_SHOWN]:
        which = f"{names[run.config_id].label} on {site().workspace.video(run.video_id).name}"
        what = f"gave no tracks. {run.note or ''}" if run.done else f"failed. {run.error}"
        st.markdown(f":orange[:material/warning:] **{plain(which)}** {plain(what)}")
    if len(odd) > _PROBLEMS_SHOWN:
        st.caption(f"And {len(odd) - _PROBLEMS_SHOWN:,} more: see each video's runs under Videos.")


def _offer_results(job: Job, runs: Sequence[Run], bases: Sequence[Basis]) -> None:
    scope = {"videos": [basis.video_id for basis in bases], **job.request["scoring"]}
    scope |= {f"truth.{basis.video_id}": basis.id for basis in bases}
    these = {
        f"{name}s": sorted({getattr(run, name) for run in runs})
        for name in ("tracker", "stride", "scale")
    }
    others = sum(len(site().workspace.catalog.of_video(Run, id)) for id in scope["videos"]) > len(
        runs
    )
    scored = any(basis.truth for basis in bases)
    page, label = ("compare", "Compare these runs") if scored else ("counts", "See the counts")
    with st.container(horizontal=True):
        if st.button(label, f"results-{job.id}", icon=":material/arrow_forward:"):
            view.go(page, **scope, **(these if others else {}))
        if scored and others and st.button("With all other runs", f"all-{job.id}", type="tertiary"):
            view.go(page, **scope)
