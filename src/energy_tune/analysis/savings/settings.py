"""The keys that shape a saving."""

from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from energy_tune.core.guideline import MIN_COVERAGE
from energy_tune.core.intervals import COVERAGE
from energy_tune.core.settings import Settings, Texts


class SavingsOptions(Settings):
    title: str | None = None  # of the report, such as the building's name
    confidence: float = COVERAGE
    uncertainty: Literal["drift", "guideline14"] = (
        "drift"  # the method of the interval that decides the finding
    )
    reporting_from: str | None = None  # the first day of the reporting period
    min_coverage: float = Field(MIN_COVERAGE, ge=0, le=100)  # of the baseline period, as 90 or 0.9
    # Whether uncertain events count: computed both ways, counted, or left out.
    events: Literal["auto", "include", "exclude"] = "auto"
    adjust: Texts = ()  # non-routine adjustments of the baseline, each PERIOD=AMOUNT
    price: float | None = Field(None, gt=0)  # of one unit of the saving
    currency: str = ""
    carbon: float | None = Field(None, gt=0)  # kg of CO2e for one unit of the saving

    @field_validator("confidence")
    @classmethod
    def _as_share(cls, confidence: float) -> float:
        share = confidence / 100 if confidence >= 50 else confidence
        if not 0.5 <= share < 1:
            raise ValueError("give a level from 50 to under 100, as in confidence=95 or confidence=0.95")
        return share

    @field_validator("min_coverage")
    @classmethod
    def _convert_percent(cls, coverage: float) -> float:
        return coverage / 100 if coverage > 1 else coverage

    @field_validator("currency")
    @classmethod
    def _has_price(cls, currency: str, info: ValidationInfo) -> str:
        if currency and info.data.get("price") is None:
            raise ValueError("it names the money of a price, so give price too")
        return currency
