from fusty.system.locations import Locations
from fusty.system.service_managers import Job, Systemd


def test_the_systemd_unit_has_its_released_name(world):
    manager = Systemd(Locations(world.env), Job(command=["python"], environment={}))
    assert manager.file == world.home / ".config/systemd/user/fusty.service"


def test_paths_and_variables_stay_text_in_the_systemd_unit(world):
    job = Job(command=["/my 100%/python", "-m", "fusty"], environment={"HOME": '/a "b"\\\nUser=root'})
    lines = Systemd(Locations(world.env), job).definition().decode().splitlines()
    assert lines[0] == "[Unit]"
    assert 'ExecStart="/my 100%%/python" -m fusty' in lines
    assert r'Environment="HOME=/a \"b\"\\\nUser=root"' in lines
