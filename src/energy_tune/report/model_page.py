"""What `explain` and `design` add to an experiment's page, and the page of a model that has none."""

from energy_tune.analysis.design.results import ParetoFront, Proposal
from energy_tune.analysis.explain.explanation import Explanation
from energy_tune.report.design_figures import front_blocks, proposal_blocks
from energy_tune.report.explanation_figures import explanation_blocks
from energy_tune.report.page import Page, Section
from energy_tune.store.parts import ABOUT
from energy_tune.store.writer import Staging


def model_sections(staging: Staging) -> tuple[list[str], list[Section]]:
    """The first sentence of each part that has been run, and the parts."""
    headlines, sections = [], []
    if (about := staging.locate(f"explain/{ABOUT}")).is_file():
        explanation = Explanation.read(about.parent)
        headlines.append(explanation.sentences[0])
        sections.append(Section("What drives the predictions", explanation_blocks(explanation)))
    if (about := staging.locate(f"design/{ABOUT}")).is_file():
        proposal = Proposal.read(about.parent)
        headlines.append(proposal.about.sentences[0])
        sections.append(Section("The best design", proposal_blocks(proposal)))
    if (about := staging.locate(f"pareto/{ABOUT}")).is_file():
        pareto = ParetoFront.read(about.parent)
        headlines.append(pareto.about.sentences[0])
        sections.append(Section("The trade-off between objectives", front_blocks(pareto)))
    return headlines, sections


def model_page(staging: Staging) -> Page:
    headlines, sections = model_sections(staging)
    return Page("A tuned model", "Its accuracy is in its experiment's own report.", headlines, sections)
