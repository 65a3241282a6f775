"""The generated data that the cases ask about. Each file in `cases/` is named after one set."""

from functools import cache

import numpy as np
import pandas as pd


def _days(random, start, span, size):
    return pd.Timestamp(start) + pd.to_timedelta(random.integers(0, span, size), unit="D")


def _pick(random, options, size):
    """Unevenly, so that counts do not tie."""
    weights = np.arange(len(options), 0, -1) + 0.5
    return random.choice(np.array(options, dtype=object), size, p=weights / weights.sum())


def sales(random):
    first, last = (
        ["Ada", "Ben", "Cleo", "Dev", "Eva"],
        ["Hart", "Ito", "Jain", "Kerr", "Lund", "Moss"],
    )
    customers = pd.DataFrame(
        {
            "customer_id": range(1, 31),
            "customer_name": [f"{a} {b}" for a in first for b in last],
            "country": _pick(random, ["Germany", "Japan", "France", "Brazil"], 30),
            "segment": _pick(random, ["Consumer", "Corporate", "Small Business"], 30),
            "postcode": random.integers(10000, 99999, 30),
            "credit_limit": random.integers(10, 900, 30) * 10.0,
        }
    )
    names = "Desk,Desk Lamp,Chair,Shelf,Laptop,Monitor,Keyboard,Router,Pen,Stapler,Binder,Easel"
    products = pd.DataFrame(
        {
            "product_id": range(1, 13),
            "product_name": names.split(","),
            "category": np.repeat(["Furniture", "Electronics", "Stationery"], 4),
            "unit_price": random.uniform(2, 600, 12).round(2),
        }
    )
    orders = pd.DataFrame(
        {
            "order_id": range(1, 901),
            "customer_id": _pick(random, range(1, 27), 900).astype(int),
            "order_date": _days(random, "2023-01-01", 1096, 900),
            "region": _pick(random, ["North", "South", "East", "West"], 900),
            "channel": _pick(random, ["Online", "Retail", "Wholesale"], 900),
            "status": _pick(random, ["Delivered", "Pending", "Cancelled", "Returned"], 900),
            "revenue": random.gamma(2, 300, 900).round(2),
            "coupon": _pick(random, [None, "SPRING", "WELCOME"], 900),
        }
    )
    orders["cost"] = (orders.revenue * random.uniform(0.4, 0.9, 900)).round(2)
    order_items = pd.DataFrame(
        {
            "order_id": random.integers(1, 901, 2000),
            "product_id": _pick(random, range(1, 12), 2000).astype(int),
            "quantity": random.integers(1, 9, 2000),
        }
    )
    return {
        "orders": orders,
        "customers": customers,
        "products": products,
        "order_items": order_items,
    }


def logs(random):
    # No row is near the edge of "the last 24 hours", "7 days" or "30 days", however it is drawn.
    days = random.uniform(0, 100, 4000)
    days = days[(abs(days - 1) > 0.1) & (abs(days - 7) > 1.1) & (abs(days - 30) > 1.1)]
    size = len(days)
    paths = ["/api/users", "/api/orders", "/login", "/search", "/admin/users", "/health"]
    frame = {
        "timestamp": (pd.Timestamp.now() - pd.to_timedelta(days, unit="D")).floor("s"),
        "service": _pick(random, ["gateway", "auth", "billing", "catalog"], size),
        "endpoint": _pick(random, paths, size),
        "httpMethod": _pick(random, ["GET", "POST", "DELETE"], size),
        "statusCode": _pick(random, [200, 404, 500, 503], size).astype(int),
        "level": _pick(random, ["INFO", "WARN", "ERROR"], size),
        "latencyMs": random.lognormal(5, 0.8, size).round(3),
        "bytesSent": random.integers(100, 90000, size),
        "userId": pd.array(_pick(random, [None, *range(1, 60)], size), dtype="Int64"),
        "message": _pick(random, ["ok", "Upstream timeout", "Disk full", "Timeout on read"], size),
    }
    return {"requests": pd.DataFrame(frame)}


def survey(random):
    levels = ["High school", "Bachelor", "Master", "PhD"]
    frame = {
        "respondent_id": range(1, 501),
        "Age": random.integers(18, 70, 500),
        "Gender": _pick(random, ["Female", "Male", "Non-binary"], 500),
        "Country": _pick(random, ["Canada", "India", "Spain", "Japan", "Kenya"], 500),
        "Education": pd.Categorical(_pick(random, levels, 500), levels, ordered=True),
        "dept": _pick(random, ["Engineering", "Marketing", "Support", "Finance"], 500),
        "Annual Salary": np.where(
            random.random(500) < 0.1, np.nan, random.normal(7e4, 2e4, 500).round()
        ),
        "yrs_experience": random.integers(0, 35, 500),
        "satisfaction_score": random.integers(1, 11, 500),
        "is_remote": random.random(500) < 0.4,
        "would_recommend": _pick(random, ["Yes", "No"], 500),
    }
    return {"responses": pd.DataFrame(frame)}


def sensors(random):
    times = pd.date_range("2025-01-01", "2025-09-30 23:00", freq="5h")
    size = len(times)
    frame = {
        "recorded_at": times,
        "sensor_id": _pick(random, [101, 102, 103, 104, 105], size).astype(int),
        "site": _pick(random, ["Warehouse", "Greenhouse", "Rooftop"], size),
        "temp_c": random.normal(16, 9, size).round(3),
        "humidity": np.where(
            random.random(size) < 0.05, np.nan, random.uniform(20, 95, size).round(1)
        ),
        "pressure": random.normal(1010, 8, size).round(1),
        "energy_kwh": random.gamma(2, 2, size).round(3),
    }
    return {"readings": pd.DataFrame(frame)}


def cars(random):
    frame = {
        "model": [f"Model {n}" for n in range(120)],
        "origin": _pick(random, ["USA", "Japan", "Europe"], 120),
        "year": random.integers(2015, 2025, 120),
        "cylinders": _pick(random, [4, 6, 8], 120).astype(int),
        "horsepower": random.permutation(300)[:120] + 70,
        "weight": random.uniform(900, 2400, 120).round(1),
        "price": random.uniform(9e3, 8e4, 120).round(),
    }
    return {"cars": pd.DataFrame(frame)}


def store(random):
    """One wide table, as a spreadsheet export has it."""
    ordered, kinds = _days(random, "2022-01-01", 1095, 800), random.integers(0, 6, 800)
    frame = {
        "Invoice No": random.integers(5000, 5400, 800),
        "Order Date": ordered,
        "Ship Date": ordered + pd.to_timedelta(random.integers(1, 9, 800), unit="D"),
        "Ship Mode": _pick(random, ["Standard", "Express", "Same Day"], 800),
        "State": _pick(random, ["Ohio", "New York", "Texas", "Oregon", "New Mexico"], 800),
        "Category": np.array(["Garden", "Kitchen", "Home Office"])[kinds // 2],
        "Sub-Category": np.array(["Tools", "Seeds", "Pans", "Knives", "Tables", "Paper"])[kinds],
        "Sales": random.gamma(2, 120, 800).round(2),
        "Discount": random.choice([0, 0.1, 0.2, 0.4], 800),
        "Profit": random.normal(15, 60, 800).round(2),
    }
    return {"df": pd.DataFrame(frame)}


def patients(random):
    """Flags held as 0 and 1, and categories held as numbers."""
    frame = {
        "PatientId": range(1, 401),
        "sex": _pick(random, ["female", "male"], 400),
        "age": np.where(random.random(400) < 0.1, np.nan, random.integers(1, 90, 400)),
        "ward": _pick(random, [1, 2, 3], 400).astype(int),
        "smoker": (random.random(400) < 0.3).astype(int),
        "recovered": (random.random(400) < 0.7).astype(int),
        "body_mass_kg": random.normal(72, 14, 400).round(1),
        "total_bill": random.gamma(2, 800, 400).round(2),
    }
    return {"df": pd.DataFrame(frame)}


def games(random):
    frame = {
        "Title": [f"Quest {n}" for n in range(300)],
        "Main Genre": _pick(random, ["Action", "Puzzle", "Role Playing", "Racing"], 300),
        "Release Year": random.integers(2005, 2021, 300),
        "Global Revenue": random.gamma(2, 2e7, 300).round(),
        "Development Budget": random.gamma(2, 8e6, 300).round(),
        "Critic Score": random.uniform(30, 99, 300).round(2),
        "User Score": random.uniform(2, 10, 300).round(2),
    }
    return {"df": pd.DataFrame(frame)}


def notebook(random):
    """Frames that have nothing to do with each other, and one with its dates in two columns."""
    months = pd.MultiIndex.from_product([[2022, 2023, 2024], range(1, 13)], names=["year", "month"])
    ferries = months.to_frame(index=False).assign(passengers=random.integers(100, 900, 36))
    return {"ferries": ferries, "visits": patients(random)["df"], **cars(random)}


def packages(random):
    versions = ["20.03 LTS", "22.03 LTS", "23.09", "24.03 LTS"]
    return {
        "df": pd.DataFrame(
            {"openeuler_version": versions, "软件数量": random.integers(3000, 9000, 4)}
        )
    }


def flights(random):
    """Numbers that name things, two-digit years and times that are no dates."""
    days = _days(random, "2024-01-01", 300, 300)
    frame = {
        "carrier": _pick(random, ["Aero", "Borealis", "Cirrus"], 300),
        "flight": random.integers(100, 160, 300),
        "country": _pick(random, ["Iceland", "Austria", "Portugal"], 300),
        "flown": days.strftime("%Y%m%d").astype(int),
        "departure": [f"{hour:02}:15" for hour in random.integers(5, 23, 300)],
        "delay": random.gamma(2, 9, 300).round(2),
        "price_in_dollars": random.uniform(50, 900, 300).round(2),
        "price_in_euros": random.uniform(50, 800, 300).round(2),
    }
    return {"df": pd.DataFrame(frame)}


def rentals(random):
    """Each row is already a count."""
    frame = {
        "timestamp": 1_704_067_200 + 3600 * 20 * np.arange(400),
        "station": _pick(random, ["Harbour", "Market", "Campus", "Depot"], 400),
        "rentals": random.integers(0, 200, 400),
        "temperature": random.normal(16, 9, 400).round(2),
    }
    frame["rentals"] *= np.where(frame["station"] == "Depot", 9, 1)
    return {"df": pd.DataFrame(frame)}


def stores(random):
    frame = {
        "store": random.integers(1, 6, 200),
        "year": random.integers(21, 25, 200),
        "sales": random.gamma(2, 500, 200).round(2),
        "forecast_error": random.gamma(2, 3, 200).round(3),
    }
    return {"df": pd.DataFrame(frame)}


def music(random):
    """No column holds the revenue or a whole name."""
    names = [(a, b) for a in ("Ada", "Ben", "Cleo", "Dev") for b in ("Hart", "Ito", "Jain")]
    customers = pd.DataFrame(names, columns=["first_name", "last_name"]).assign(
        customer_id=range(1, 13), country=_pick(random, ["Chile", "Norway", "Kenya"], 12)
    )
    tracks = {
        "track_id": range(1, 21),
        "genre": _pick(random, ["Jazz", "Rock", "Folk"], 20),
        "unit_price": random.uniform(1, 3, 20).round(2),
    }
    purchases = {
        "purchase_id": range(1, 201),
        "customer_id": random.integers(1, 13, 200),
        "track_id": random.integers(1, 21, 200),
        "quantity": random.integers(1, 5, 200),
    }
    return {
        "customers": customers,
        "tracks": pd.DataFrame(tracks),
        "purchases": pd.DataFrame(purchases),
    }


def _shop(random, names, regions, kinds):
    values = (
        _days(random, "2024-01-01", 731, 400),
        _pick(random, regions, 400),
        _pick(random, kinds, 400),
        _pick(random, [f"C{n:02}" for n in range(25)], 400),
        random.gamma(2, 900, 400).round(2),
        random.integers(1, 30, 400),
    )
    return {"df": pd.DataFrame(dict(zip(names.split(), values, strict=True)))}


def shop_zh(random):
    regions, kinds = ["华东", "华北", "华南", "西南"], ["家电", "服装", "食品"]
    return _shop(random, "日期 地区 类别 客户 销售额 数量", regions, kinds)


def shop_ja(random):
    regions, kinds = ["関東", "関西", "九州", "東北"], ["家電", "衣類", "食品"]
    return _shop(random, "日付 地域 カテゴリ 顧客 売上 数量", regions, kinds)


@cache
def tables(name):
    return globals()[name](np.random.default_rng(11))
