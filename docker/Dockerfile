FROM python:3.14-slim-trixie

# runtime/users.py defines the purpose of each account, and of the group that can enter /host.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap libseccomp2 \
 && rm -rf /var/lib/apt/lists/* \
 && for account in kumite:1000 service:61000 seat1:61001 seat2:61002; do \
      useradd --key UID_MAX=65000 --uid "${account#*:}" --home-dir /tmp --no-create-home \
        "${account%:*}" || exit; \
    done \
 && install --directory --mode=750 --group=61003 /host \
 && mkdir /host/entry /entry

COPY . /usr/src/kumite
RUN pip install --no-cache-dir /usr/src/kumite \
 && install -D --mode=644 --target-directory=/opt/kumite /usr/src/kumite/docker/runtime/*.py

# The build ID tells a volume that another build filled from one that is current.
RUN NUMBA_CACHE_DIR=/opt/compiled kumite warm \
 && cat /proc/sys/kernel/random/uuid > /opt/compiled/build-id \
 && chmod -R a+rX /opt/compiled

ENV HOME=/tmp
ENV NUMBA_CACHE_DIR=/tmp/compiled
ENV XDG_CACHE_HOME=/tmp/cache
ENV PIP_NO_CACHE_DIR=1
ENV PYTHONUNBUFFERED=1
USER 1000:1000
WORKDIR /tmp
ENTRYPOINT ["python", "-s", "/opt/kumite/entrypoint.py", "kumite"]
