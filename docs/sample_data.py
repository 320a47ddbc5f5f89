"""Write the made-up files that the walk-throughs use: `python docs/sample_data.py FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

HORIZON = 14
SHOPS = {"Harbour": 420, "Station": 260}
CORNERS = {"triangle": 3, "square": 4, "hexagon": 6}


def sales(random: np.random.Generator) -> pd.DataFrame:
    """Daily sales with a weekly and a yearly season, and promotions that last three days."""
    days = pd.date_range("2024-01-01", periods=728)
    weekly = np.array([0.85, 0.8, 0.85, 0.95, 1.15, 1.4, 1.0])[days.day_of_week]
    yearly = 1 + 0.15 * np.sin(2 * np.pi * days.day_of_year.to_numpy() / 365)
    shops = []
    for shop, level in SHOPS.items():
        promotion = (random.random(len(days)) < 0.15).repeat(3)[: len(days)].astype(int)
        mean = level * weekly * yearly * (1 + 0.5 * promotion) * random.lognormal(0, 0.06, len(days))
        sold = pd.array(random.poisson(mean), dtype="Int64")
        shops.append(pd.DataFrame({"Date": days, "Shop": shop, "Promotion": promotion, "Sales": sold}))
    return pd.concat(shops).sort_values(["Date", "Shop"])


def exported(rows: pd.DataFrame, today: str) -> pd.DataFrame:
    """The sales up to `today`, and the planned promotions for one horizon after it."""
    ahead = (rows["Date"] - pd.Timestamp(today)).dt.days
    return rows.assign(Sales=rows["Sales"].where(ahead <= 0))[ahead <= HORIZON]


def customers(random: np.random.Generator, count: int) -> pd.DataFrame:
    plan = random.choice(["monthly", "yearly"], count)
    months, complaints = random.integers(1, 72, count), random.poisson(0.8, count)
    fee = random.uniform(10, 90, count).round(2)
    risk = 1.8 * (plan == "monthly") + 0.9 * complaints - 0.05 * months + 0.02 * fee - 3.6
    left = np.where(random.logistic(size=count) < risk, "yes", "no")
    ids = [f"C{number:04}" for number in range(count)]
    return pd.DataFrame(
        {
            "CustomerID": ids,
            "Plan": plan,
            "Months": months,
            "Fee": fee,
            "Complaints": complaints,
            "Left": left,
        }
    )


def draw_shapes(random: np.random.Generator, folder: Path, count: int) -> None:
    for shape, corners in CORNERS.items():
        (folder / shape).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            image = Image.new("RGB", (96, 96), tuple(random.integers(160, 256, 3).tolist()))
            circle, turn = random.integers([36, 36, 20], [60, 60, 36]).tolist(), random.uniform(0, 360)
            fill = tuple(random.integers(0, 120, 3).tolist())
            ImageDraw.Draw(image).regular_polygon(circle, corners, turn, fill)
            image.save(folder / shape / f"{number}.png")


def main(folder: Path) -> None:
    random = np.random.default_rng(1)
    folder.mkdir(parents=True, exist_ok=True)
    sold = sales(random)
    exported(sold, "2025-11-30").to_csv(folder / "sales.csv", index=False)
    exported(sold, "2025-12-14").to_csv(folder / "sales_later.csv", index=False)
    people = customers(random, 2100)
    people[:2000].to_csv(folder / "customers.csv", index=False)
    people[2000:].to_csv(folder / "new_customers.csv", index=False)
    draw_shapes(random, folder / "photos", 40)
    draw_shapes(random, folder / "new_photos", 1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
