import subprocess
import sys

from harness import TIMEOUT_SECONDS

FINALIZER_SOURCE = """
import signal, time
from kumite_system.interrupts import install_interrupt_handlers
class SignalOnDelete:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
install_interrupt_handlers()
try:
    SignalOnDelete()
    time.sleep(30)
except KeyboardInterrupt:
    print("stopped")
"""


def test_interrupt_inside_a_finalizer_stops_the_process():
    command = [sys.executable, "-c", FINALIZER_SOURCE]
    result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert (result.stdout, result.stderr) == ("stopped\n", "")
