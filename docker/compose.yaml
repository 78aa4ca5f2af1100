# See ../docs/docker.md. Commands are lists and mounts are spelled out, so variables stay text.

x-service: &service
  image: kumite
  pull_policy: never
  init: true
  read_only: true
  tmpfs: ["/tmp:exec,mode=1777,size=256m"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# The entry point starts as root, and runs kumite as the owner of the directory that it writes.
x-supervised: &supervised
  <<: *service
  user: "0:0"
  cap_add: [CHOWN, DAC_OVERRIDE, KILL, SETGID, SETPCAP, SETUID]

x-user: &user
  KUMITE_USER: "${KUMITE_USER:-}"

# Only on the first service of each command, or several would race to build the one image.
x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

x-client: &client
  <<: *supervised
  tmpfs:
    - /tmp:exec,mode=1777,size=256m
    - /entry:exec,mode=755,size=128m  # A copy of the AI's files, and what it saves.
  cpus: 1
  mem_limit: 512m
  memswap_limit: 512m  # Memory and swap together, so no swap.
  pids_limit: 256
  logging: {driver: local}  # It rotates, so printing cannot fill the disk.
  working_dir: /entry
  environment: {<<: *user, KUMITE_INVITE: /invite/invite}
  depends_on: [server]

x-isolated-network: &isolated-network
  internal: true
  driver_opts:
    com.docker.network.bridge.gateway_mode_ipv4: isolated  # Without this, the host is reachable.

x-mounts:
  - &compiled {type: volume, source: compiled, target: /compiled, read_only: true}
  - &replays {type: bind, source: "${KUMITE_REPLAYS:-./replays}", target: /replays}
  - &characters
    type: bind
    source: "${KUMITE_CHARACTERS:-./characters}"
    target: /data/kumite/characters
    read_only: true
  # These host-wide counters show when the opponent is computing. A runtime lets no others be hidden.
  - &loadavg {type: bind, source: /dev/null, target: /proc/loadavg, read_only: true}
  - &stat {type: bind, source: /dev/null, target: /proc/stat, read_only: true}
  - &uptime {type: bind, source: /dev/null, target: /proc/uptime, read_only: true}

services:
  warm:
    <<: *supervised
    build: *build
    entrypoint: [python, -s, /opt/kumite/entrypoint.py, warm]
    command: ["${KUMITE_P1:-mcts}", "${KUMITE_P2:-machete}"]
    environment: {NUMBA_CACHE_DIR: /compiled}
    tmpfs: ["/tmp:mode=1777"]  # pip unpacks here.
    networks: [internet]
    volumes:
      - {type: volume, source: compiled, target: /compiled}
      - {type: volume, source: packages1, target: /packages1}
      - {type: volume, source: packages2, target: /packages2}
      - {type: volume, source: seat1, target: /invites/seat1}
      - {type: volume, source: seat2, target: /invites/seat2}
      - {type: bind, source: "${KUMITE_P1_FOLDER:-./p1}", target: /entries/1, read_only: true}
      - {type: bind, source: "${KUMITE_P2_FOLDER:-./p2}", target: /entries/2, read_only: true}

  server:
    <<: *supervised
    entrypoint: [python, -s, /opt/kumite/entrypoint.py, server]
    command:
      - serve
      - --host=0.0.0.0
      - --advertise=server
      - --wait=180  # An entry has 120 s to compile.
      - --character=${KUMITE_CHARACTER:-TIGER}
      - --hp=${KUMITE_HP:-400}
      - --rounds=${KUMITE_ROUNDS:-3}
      - --games=${KUMITE_GAMES:-1}
      - --clock=${KUMITE_CLOCK:-realtime}
    environment: {<<: *user, XDG_DATA_HOME: /data}
    depends_on:
      warm: {condition: service_completed_successfully}
    networks: [seat1, seat2, feed]
    sysctls: {net.ipv4.ip_forward: 0}  # It must not be a router between the clients.
    volumes:
      - *compiled
      - *replays
      - *characters
      - {type: volume, source: seat1, target: /invites/seat1}
      - {type: volume, source: seat2, target: /invites/seat2}
      - {type: volume, source: feed, target: /invites/feed}

  # The container is the AI's sandbox, so `join` is given --trusted.
  p1:
    <<: *client
    entrypoint: [python, -s, /opt/kumite/entrypoint.py, p1]
    command: [join, --trusted, --wait=180, --, "${KUMITE_P1:-mcts}"]
    networks: [seat1]
    volumes:
      - *compiled
      - {type: volume, source: seat1, target: /invite, read_only: true}
      - {type: volume, source: packages1, target: /packages, read_only: true}
      - {type: bind, source: "${KUMITE_P1_FOLDER:-./p1}", target: /host/entry}
      - *loadavg
      - *stat
      - *uptime

  p2:
    <<: *client
    entrypoint: [python, -s, /opt/kumite/entrypoint.py, p2]
    command: [join, --trusted, --wait=180, --, "${KUMITE_P2:-machete}"]
    networks: [seat2]
    volumes:
      - *compiled
      - {type: volume, source: seat2, target: /invite, read_only: true}
      - {type: volume, source: packages2, target: /packages, read_only: true}
      - {type: bind, source: "${KUMITE_P2_FOLDER:-./p2}", target: /host/entry}
      - *loadavg
      - *stat
      - *uptime

  # It depends on nothing: from a shell with other variables, Compose would replace the match.
  viewer:
    <<: *service
    build: *build
    profiles: [viewer]
    command: [watch, --wait=600]
    environment:
      KUMITE_INVITE: /invite/invite
      TERM: "${TERM:-xterm-256color}"
      COLORTERM: "${COLORTERM:-}"
    stdin_open: true
    tty: true
    networks: [feed]
    volumes:
      - *compiled
      - {type: volume, source: feed, target: /invite, read_only: true}

  # The server, the puppet-master and the viewer together. An arc's file is in P1's directory.
  puppet:
    <<: *supervised
    build: *build
    profiles: [puppet]
    entrypoint: [python, -s, /opt/kumite/entrypoint.py, puppet]
    command: [comeback]  # `run puppet` may replace it.
    environment:
      <<: *user
      XDG_DATA_HOME: /data
      TERM: "${TERM:-xterm-256color}"
      COLORTERM: "${COLORTERM:-}"
    working_dir: /arcs
    stdin_open: true
    tty: true
    networks: [puppet]
    volumes:
      - *compiled
      - *replays
      - *characters
      - {type: bind, source: "${KUMITE_P1_FOLDER:-./p1}", target: /arcs, read_only: true}

  league:
    <<: *supervised
    build: *build
    profiles: [league]
    entrypoint: [python, -s, /opt/kumite/entrypoint.py, league]  # `run league` may add to it.
    environment:
      <<: *user
      NUMBA_CACHE_DIR: /compiled
      XDG_CACHE_HOME: /cache
      XDG_DATA_HOME: /data
    tmpfs: ["/tmp:exec,mode=1777"]
    # What bubblewrap needs, to confine each entry with no privileges.
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    networks: [internet]  # For entries' dependencies. The entries have no network.
    volumes:
      - *replays
      - *characters
      - {type: volume, source: league-compiled, target: /compiled}
      - {type: volume, source: league-cache, target: /cache}
      - {type: bind, source: "${KUMITE_LEAGUE:-./league}", target: /league}

networks:
  seat1: *isolated-network
  seat2: *isolated-network
  feed: *isolated-network
  puppet: *isolated-network
  internet: {}

volumes:
  compiled: {}
  packages1: {}
  packages2: {}
  seat1: {}
  seat2: {}
  feed: {}
  league-compiled: {}
  league-cache: {}
