"""Runs the rounds of tasks that hfmt asks for. It knows nothing of records.

The argument is a private directory. hfmt puts request-N there, and this answers in reply-N.
"""
import base64
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import threading
import time

from pyspark import SparkContext, SparkFiles, TaskContext

WORKER = "hfmt-worker"
HEAD = ">iI"  # of a frame: its address and its length
TO_REPORT, TO_END = -1, -2
FAILURE = re.compile(r"hfmt-failure: (\{.*\})")
ABANDONED_AFTER = 120  # seconds without a heartbeat


def feed(process, frames, errors):
    """Stdin stays open afterwards: the task stops if it closes, as it does when Spark kills this process."""
    try:
        for frame in frames:
            process.stdin.write(struct.pack(HEAD, 0, len(frame)))
            process.stdin.write(frame)
        process.stdin.write(struct.pack(HEAD, TO_END, 0))
        process.stdin.flush()
    except BrokenPipeError:
        pass  # the task says why it left
    except BaseException as error:
        errors.append(error)
        process.kill()


def run_task(index, frames):
    """Yields the task's blocks as (receiver, bytes), and last its report as (TO_REPORT, (index, bytes))."""
    context = TaskContext.get()
    attempt = "{}-{}".format(context.stageId(), context.taskAttemptId())
    cores = context.cpus() if hasattr(context, "cpus") else 1
    env = dict(os.environ)
    if env.get("SPARK_LOCAL_DIRS"):
        places = env["SPARK_LOCAL_DIRS"].split(",")
        env["TMPDIR"] = places[index % len(places)]
    command = [SparkFiles.get(WORKER), "task", str(index), attempt, str(cores)]
    with tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, env=env)
        errors, report = [], None
        feeder = threading.Thread(target=feed, args=(process, frames, errors), daemon=True)
        feeder.start()
        try:
            for head in iter(lambda: process.stdout.read(struct.calcsize(HEAD)), b""):
                address, size = struct.unpack(HEAD, head)
                data = process.stdout.read(size)
                if address == TO_REPORT:
                    report = data
                else:
                    yield address, data
            status = process.wait()
        finally:
            process.kill()
        feeder.join()
        if errors:
            raise errors[0]
        if status != 0 or report is None:
            stderr.seek(0)
            raise RuntimeError("hfmt task ended with status {}: {}".format(status, stderr.read(8000).decode(errors="replace")))
    yield TO_REPORT, (index, report)


class Driver:
    def __init__(self, sc):
        self.sc = sc
        self.leg = None  # the number of tasks, and their input
        self.sent = None  # the same for the leg after it

    def run(self, request):
        if request["assignments"] is not None:
            assignments = [base64.b64decode(a) for a in request["assignments"]]
            self.leg = len(assignments), self.sc.parallelize(assignments, len(assignments))
        elif request["advance"]:
            self.leg = self.sent
        tasks, inputs = self.leg
        description = self.sc.broadcast(base64.b64decode(request["round"]))

        def run(index, items):
            def frames():
                yield description.value
                yield from items

            return run_task(index, frames()) if index < tasks else iter(())

        outputs, receivers = inputs.mapPartitionsWithIndex(run), request["receivers"]
        if receivers == 0:
            reports = outputs.values().collect()
        else:
            # Reports travel with the blocks, to a partition of their own, so both come from the same attempt.
            blocks = outputs.partitionBy(receivers + 1, lambda address: address % (receivers + 1)).values()
            reports = self.sc.runJob(blocks, lambda items: items, [receivers])
            self.sent = receivers, blocks
        return [base64.b64encode(report).decode() for _, report in sorted(reports)]


def describe(error):
    text = str(error)
    found = FAILURE.search(text)
    if found:
        return json.loads(found.group(1))
    causes = re.findall(r"^(?:: )?\S*(?:Error|Exception): .*", text, re.MULTILINE) or [text]
    return {"message": "Spark could not finish the job: " + "; ".join(causes[:2])[:2000]}


def await_request(directory, number):
    path = os.path.join(directory, "request-{}".format(number))
    while not os.path.exists(path):
        try:
            if time.time() - os.path.getmtime(os.path.join(directory, "heartbeat")) > ABANDONED_AFTER:
                return None
        except FileNotFoundError:
            return None
        time.sleep(0.01)
    with open(path) as file:
        return json.load(file)


def main(directory):
    sc = SparkContext()
    try:
        sc.addFile(os.path.join(directory, WORKER))
        driver, number = Driver(sc), 0
        while True:
            request = await_request(directory, number)
            if request is None:
                return
            try:
                reply = {"reports": driver.run(request)}
            except Exception as error:
                reply = {"failure": describe(error)}
            path = os.path.join(directory, "reply-{}".format(number))
            with open(path + ".part", "w") as file:
                json.dump(reply, file)
            os.rename(path + ".part", path)
            number += 1
    finally:
        sc.stop()


if __name__ == "__main__":
    main(sys.argv[1])
