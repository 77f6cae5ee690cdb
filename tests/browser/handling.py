"""Working the controls of the pages that change a workspace."""

from tests.browser.driving import settle


def press(page, name):
    """Once the page has taken in what came before."""
    settle(page)
    page.get_by_role("button", name=name, exact=True).last.click()


def open_section(page, name):
    settle(page)
    page.get_by_role("radio", name=name).last.click()


def fill(page, label, value):
    settle(page)
    field = page.locator("input, textarea").and_(page.get_by_label(label)).first
    field.fill(str(value))
    field.blur()


def pick(page, label, option):
    """In a list of one choice or of many. An option that is not there is typed in."""
    settle(page)
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option").filter(has_text=option).first.click()
    box.blur()


def send(page, *files):
    page.locator("[rendered] input[type=file]:not([webkitdirectory])").last.set_input_files(files)


def send_folder(page, folder):
    page.locator("[rendered] input[webkitdirectory]").set_input_files(folder)
