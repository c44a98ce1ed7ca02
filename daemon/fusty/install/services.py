"""Installing and removing the service that keeps the daemon running."""

from fusty.install import launch
from fusty.system import service_managers
from fusty.system.files import replace_file
from fusty.system.locations import Locations
from fusty.system.service_managers import Job
from fusty.system.service_managers import Manager as Manager


def daemon_job(locations: Locations) -> Job:
    """Return what a service must run to be this installation's daemon, in this home."""
    return Job(command=launch.command("daemon"), environment=launch.environment(locations, desktop=False))


def manager(locations: Locations) -> Manager:
    """Return this platform's service manager, whether or not it is running."""
    return service_managers.for_this_platform(locations, daemon_job(locations))


def in_charge(locations: Locations) -> Manager | None:
    """Return the service manager if it is running and the service is installed, so that it must start the daemon."""
    service = manager(locations)
    return service if service.file.exists() and service.reachable() else None


def is_installed(service: Manager) -> bool:
    """Whether the service's file is there, just as it would be written now."""
    return service.file.exists() and service.file.read_bytes() == service.definition()


def install(service: Manager) -> bool:
    """Write the service's file and enable it. Returns False if there is no running manager to hand it to."""
    replace_file(service.file, service.definition())
    if not service.reachable():
        return False
    service.enable()
    return True


def uninstall(service: Manager) -> bool:
    """Stop the service and delete its file. Returns False if it was not installed."""
    if not service.file.exists():
        return False
    if service.reachable():
        service.disable()
    else:
        service.file.unlink()
    return True
