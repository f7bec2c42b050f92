"""Real PySpark on the loopback address, in one process and with separate executors."""

import datetime
import decimal
import os
import shutil
import sys

import pyarrow as pa
import pytest

import headcount as hc
from headcount._groups.reader import engine

pyspark = pytest.importorskip("pyspark")

pytestmark = [
    pytest.mark.skipif(
        not (shutil.which("java") or os.environ.get("JAVA_HOME")), reason="Spark needs Java"
    ),
    pytest.mark.xdist_group("spark"),
    # PySpark leaves its sockets to the garbage collector, and warns about versions of pandas.
    pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning"),
    pytest.mark.filterwarnings("ignore:::pyspark"),
]


def session(master, folder):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        environment.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        environment.setenv("SPARK_HOME", str(folder / "home"))
        environment.setenv("SPARK_SCALA_VERSION", "2.13")
        environment.setenv("PYSPARK_PYTHON", sys.executable)
        # A worker writes its executors' logs under SPARK_HOME, which should not be the package.
        (folder / "home").mkdir()
        for name in "bin", "jars":
            (folder / "home" / name).symlink_to(f"{pyspark.__path__[0]}/{name}")
        (folder / "home" / "RELEASE").touch()
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "3",
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
            "spark.executor.memory": "512m",
        }
        return pyspark.sql.SparkSession.builder.master(master).config(map=settings).getOrCreate()


@pytest.fixture(scope="class")
def spark(request, tmp_path_factory):
    started = session(request.cls.master, tmp_path_factory.mktemp("spark"))
    yield started
    started.stop()


class TestInOneProcess:
    master = "local[2]"

    def test_the_table_is_the_same(self, spark, untidy, job):
        frame = spark.createDataFrame(untidy).repartition(3)
        assert list(hc.estimate_groups(frame, **job)) == list(hc.estimate_groups(untidy, **job))

    def test_python_reads_what_spark_leaves(self, spark):
        table = {
            "shop": ["North", "north ", "North", "S\u00fcd", "Su\u0308d", "S\u00fcd"],
            "serial": ["AB-30", "ab 60 (boxed)", "AB-5x", "\u00d6L-7", "\u00f6l-\uff19", None],
        }
        frame = spark.createDataFrame(pa.table(table))
        found, expected = (hc.estimate_groups(each, by="shop") for each in (frame, table))
        assert (list(found), found.remarks) == (list(expected), expected.remarks)
        assert found["highest"].tolist() == [60, 9]

    @pytest.mark.parametrize("written", ["B{}A", "{}/2024"])
    def test_spark_cuts_a_suffix(self, spark, written):
        table = {"Mk.": ["I", "I", "II"], "Tank No.": list(map(written.format, (30, 600, 7)))}
        frame = spark.createDataFrame(pa.table(table))
        found = hc.estimate_groups(frame, serial="Tank No.", by="Mk.")
        assert found["highest"].tolist() == [600, 7]

    def test_repeats_are_counted(self, spark):
        table = {"site": ["a", "A", "a", "b", "b"], "bird": ["owl", "owl ", "jay", "owl", None]}
        frame = spark.createDataFrame(pa.table(table))
        assert hc.Repeats.from_file(frame, column="bird").frequencies == {1: 1, 3: 1}
        assert list(hc.repeats_groups(frame, "site", join_labels=["site"])) == list(
            hc.repeats_groups(table, "site", join_labels=["site"])
        )

    def test_zoned_times_and_long_ids_are_fetched_as_from_arrow(self, spark):
        start = datetime.datetime(2024, 5, 1, 23, 30, tzinfo=datetime.UTC)
        table = pa.table(
            {
                "Order No.": [10**17 + 1, 10**17 + 58, None, 10**17 + 301],
                "seen": [start + datetime.timedelta(days=day, seconds=day) for day in range(4)],
                "city": ["K\u00f6ln", "Ko\u0308ln ", None, "Bonn"],
                "hits": [decimal.Decimal(f"{hits}.000") for hits in (3, 0, 7, 1)],
                "tries": [9, 4, 20, 6],
            }
        )
        for job in [
            lambda data: hc.Serials.from_file(data, column="Order No.").values.tolist(),
            lambda data: list(hc.rate(data, serial="Order No.", every="day")),
            lambda data: list(hc.proportion_groups(data, by="city")),
            lambda data: hc.Repeats.from_file(data, column="Order No.", layout="items").frequencies,
        ]:
            assert job(spark.createDataFrame(table)) == job(table)

    def test_an_unreadable_value_is_named(self, spark):
        frame = spark.sql("VALUES ('a', '12'), ('a', 'torn') AS rows(shop, serial)")
        with pytest.raises(hc.InputError, match="'torn'"):
            hc.estimate_groups(frame, serial="serial", by="shop")


class TestWithExecutors:
    master = "local-cluster[2,1,512]"

    def test_only_summaries_and_suspects_come_back(self, spark, monkeypatch):
        frame = spark.sql("""
            SELECT id % 50 AS shop, 1 + pmod(xxhash64(id), 100000) AS serial
            FROM range(0, 50000, 1, 4)
            UNION ALL SELECT 7, 90000000""")
        expected = list(hc.estimate_groups(frame.toArrow(), serial="serial", by="shop"))
        collected, collect = [], engine.collected

        def counting(query):
            arrays = collect(query)
            collected.append(len(next(iter(arrays.values()))))
            return arrays

        monkeypatch.setattr(engine, "collected", counting)
        result = hc.estimate_groups(frame, serial="serial", by="shop")
        assert list(result) == expected
        assert result.notes == {7: "90000000 set aside."}
        assert collected == [50, 50_001]
        assert len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) > 1
