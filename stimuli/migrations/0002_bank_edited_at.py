from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="bank",
            name="edited_at",
            field=models.DateTimeField(editable=False, null=True, verbose_name="last edited"),
        ),
    ]
