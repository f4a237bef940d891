"""Ties each peer's lane, and so its world, to the connection that it came on."""

import logging
from dataclasses import dataclass, field
from time import perf_counter

from brainhost.errors import RequestError
from brainhost.host.lane import Lane
from brainhost.host.newcomers import SPARE_PLACES, Newcomers
from brainhost.host.router import Request, Router
from brainhost.host.sessions import Sessions
from brainhost.host.token import LARGEST_HELLO

SILENT_AFTER = 3.0
_PLAYING_WITHIN = 1.0
_WARNINGS_APART = 60.0

log = logging.getLogger(__name__)


@dataclass
class _Connection:
    opened: float
    # More than one if a message from a closed connection arrives after its descriptor was used again.
    lanes: dict[bytes, Lane] = field(default_factory=dict)
    logged_silence: float | None = None  # when it began


class Connections:
    """For the thread that receives, except that any may count them, or the games, or log silences."""

    def __init__(self, router: Router, sessions: Sessions, ready: list[Lane]) -> None:
        self._router, self._sessions = router, sessions
        self._ready = ready  # gets each lane that needs a turn
        self._open: dict[int, _Connection] = {}
        self.newcomers = Newcomers(router.endpoint)
        self._next_warnings: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._open)

    def receive(self, wait_seconds: float) -> None:
        request = self._router.receive(wait_seconds)
        lane = request and self._lane_of(request)
        # libzmq's own identities start with 0 and are not used twice, so their lanes are never in doubt.
        if not (request and lane and self._router.saw_only_requests and request.route[0][0] == 0):
            # After receiving and before answering: descriptors are reused, and in the other order the
            # closing of an old connection can be taken for that of the new one.
            self._hear_news()
            lane = request and (self._lane_of(request) or self._new_lane(request))
        if request and lane and lane.add(request):
            self._ready.append(lane)

    def _hear_news(self) -> None:
        for descriptor, is_open in self._router.news():
            if closed := self._open.pop(descriptor, None):
                self._ready += filter(Lane.close, closed.lanes.values())
                self.newcomers.forget(descriptor)
            if is_open:
                self._open[descriptor] = _Connection(perf_counter())
                self.newcomers.add(descriptor, owes_token=self._sessions.token is not None)
        self._make_room()

    def _make_room(self) -> None:
        """The oldest go, so that connections which only sit there cannot keep a game out."""
        sessions, newcomers = self._sessions, self.newcomers
        places = SPARE_PLACES + max(sessions.limits.games - sessions.games, 0)
        if len(newcomers) <= places:
            return
        for descriptor in newcomers.descriptors():  # those that have become games are found only now
            if any(map(sessions.name_of, self._open[descriptor].lanes.values())):
                newcomers.forget(descriptor)
        for descriptor in newcomers.descriptors()[:-places]:
            newcomers.hang_up(descriptor)
            self._warn("too many connections have not said hello, so the oldest are closed")

    def _lane_of(self, request: Request) -> Lane | None:
        connection = self._open.get(request.descriptor)
        return connection.lanes.get(request.route[0]) if connection else None

    def _new_lane(self, request: Request) -> Lane | None:
        if (connection := self._open.get(request.descriptor)) is None:
            return None
        if not self._admits(request):
            connection.logged_silence = connection.opened  # the log has its refusal, and it may back off
            return None
        peer = request.route[0]
        for other in self._open.values():
            if (earlier := other.lanes.pop(peer, None)) and earlier.close():
                self._ready.append(earlier)
        connection.lanes[peer] = lane = Lane(self._router, self._sessions)
        return lane

    def _admits(self, request: Request) -> bool:
        """A peer without the token is answered on the spot, and so gets no lane, queue or thread."""
        if (token := self._sessions.token) is None:
            return True
        try:
            token.check_first(request)
        except RequestError as error:
            # A reply repeats the route, and would be kept for a peer that does not read.
            has_short_route = request.size - len(request.body) <= LARGEST_HELLO
            self._sessions.refuse(
                None, error, lambda reply: has_short_route and self._router.reply(request.route, reply)
            )
            may_stay = request.size <= LARGEST_HELLO and request.frames == 1
            self.newcomers.was_refused(request.descriptor, may_stay=may_stay)
            return False
        self.newcomers.showed_token(request.descriptor)
        return True

    def playing(self) -> int:
        """How many games are in a tick, or lately were."""
        lately = perf_counter() - _PLAYING_WITHIN
        lanes = (lane for each in self._open.copy().values() for lane in each.lanes.copy().values())
        return sum(lane.is_busy or lane.last_answered > lately for lane in lanes)

    def log_silences(self) -> None:
        now = perf_counter()
        for connection in self._open.copy().values():
            lanes = connection.lanes.copy().values()
            if any(lane.is_busy for lane in lanes):
                continue
            since = max((lane.last_answered for lane in lanes), default=connection.opened)
            if now - since < SILENT_AFTER or since == connection.logged_silence:
                continue
            connection.logged_silence = since
            if name := next(filter(None, map(self._sessions.name_of, lanes)), None):
                log.info(
                    "%s is connected but silent: no snapshot for %g s. Its world is kept", name, SILENT_AFTER
                )
            else:
                self._warn(
                    "a game is connected but silent: it has not said hello. Is its socket a DEALER or a REQ?"
                )

    def _warn(self, line: str) -> None:
        """Of what anyone who can reach the port can cause, however often."""
        if (now := perf_counter()) >= self._next_warnings.get(line, now):
            self._next_warnings[line] = now + _WARNINGS_APART
            log.warning("%s", line)
