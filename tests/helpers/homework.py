"""Operating `xc.Homework` through its widgets, without a browser."""

from helpers.workbook import find_buttons, walk_widgets

import xclass as xc


def click_button(homework, label):
    find_buttons(homework, label)[0].click()


def enter_name(homework, name):
    homework.member_form.name_field.value = name
    click_button(homework, "Open the set")


def open_homework(code, name):
    homework = xc.Homework(code)
    enter_name(homework, name)
    return homework


def correct_name(homework, name):
    click_button(homework, "Correct my name")
    homework.member_form.correction_field.value = name
    click_button(homework, "Save my name")


def switch_member(homework, name):
    click_button(homework, "I am someone else")
    enter_name(homework, name)


def get_answer_fields(homework):
    """Return the text fields of the exercises that are shown."""
    return [widget for widget in walk_widgets(homework.work_box) if hasattr(widget, "on_enter")]


def get_typed_answers(homework):
    return [field.value for field in get_answer_fields(homework)]


def type_answers(homework, *answers):
    """Put `answers` in the first text fields. None leaves a field as it is."""
    for field, answer in zip(get_answer_fields(homework), answers, strict=False):
        if answer is not None:
            field.value = answer
