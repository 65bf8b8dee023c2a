"""A workbook on nested, crossed and incomplete designs in mixed models.

Each name loads its module on first use, because sympy, pandas, scipy and matplotlib take up to a second each.
"""

lazy from xclass.answers.comparison import mark
lazy from xclass.assignments.assignment import assignment
lazy from xclass.bank.registry import exercise, exercises
lazy from xclass.datasets import dataset
lazy from xclass.design.design import Design
lazy from xclass.exact.equations import Equations
lazy from xclass.exact.model import Model
lazy from xclass.exact.residuals import Residual
lazy from xclass.export.form import ExportForm
lazy from xclass.fitting.comparison import compare
lazy from xclass.fitting.identify import NotIdentified
lazy from xclass.fitting.likelihood import Likelihood, NotConverged
lazy from xclass.fitting.result import fit
lazy from xclass.formula.structures import AR1, CompoundSymmetry, Unstructured, VarExp, VarIdent, VarPower
lazy from xclass.tables.frame import read_table
lazy from xclass.views.assign_form import AssignForm
lazy from xclass.views.card import ask
lazy from xclass.views.feedback import check
lazy from xclass.views.formula_sheet import FormulaSheet
lazy from xclass.views.glossary import Glossary
lazy from xclass.views.grade_form import GradeForm
lazy from xclass.views.homework import Homework
lazy from xclass.views.mock import MockExam
lazy from xclass.views.own_data import OwnCounts, OwnData
lazy from xclass.views.progress_bar import ProgressBar
lazy from xclass.views.review import Mastery, Review
lazy from xclass.views.season_form import SeasonForm
lazy from xclass.views.study_plan import StudyPlan
lazy from xclass.views.values import Values

__all__ = [
    "AR1",
    "AssignForm",
    "CompoundSymmetry",
    "Design",
    "Equations",
    "ExportForm",
    "FormulaSheet",
    "Glossary",
    "GradeForm",
    "Homework",
    "Likelihood",
    "Mastery",
    "MockExam",
    "Model",
    "NotConverged",
    "NotIdentified",
    "OwnCounts",
    "OwnData",
    "ProgressBar",
    "Residual",
    "Review",
    "SeasonForm",
    "StudyPlan",
    "Unstructured",
    "Values",
    "VarExp",
    "VarIdent",
    "VarPower",
    "ask",
    "assignment",
    "check",
    "compare",
    "dataset",
    "exercise",
    "exercises",
    "fit",
    "mark",
    "read_table",
]
